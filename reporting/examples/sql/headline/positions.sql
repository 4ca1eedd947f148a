select desk, instrument, asset_class, currency, quantity, mark, value_local, value_eur
from holdings
where date = :as_of
order by desk, abs(value_eur) desc
