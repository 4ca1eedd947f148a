select (select sum(value_eur) from trades where date < :as_of) as opening_eur,
       (select sum(value_eur) from trades where date = :as_of) as closing_eur,
       sum(pnl_eur) as pnl_eur,
       sum(pnl_eur) - sum(residual_eur) as explained_eur,
       sum(residual_eur) as residual_eur,
       (select min(date) from trades) as since
from by_desk
