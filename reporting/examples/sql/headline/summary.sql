select sum(value_eur) as net_eur,
       sum(max(value_eur, 0)) as long_eur,
       sum(min(value_eur, 0)) as short_eur,
       sum(value_eur) - (select sum(value_eur) from holdings where date < :as_of) as change_eur,
       count(*) as positions
from positions
