-- The open position is the greater of the net longs and the net shorts in other currencies.
with sides as (
  select total(max(net_eur, 0)) as long_eur, total(min(net_eur, 0)) as short_eur
  from by_currency where currency <> 'EUR')
select (select sum(net_eur) from by_currency) as net_eur,
       long_eur as foreign_long_eur,
       short_eur as foreign_short_eur,
       max(long_eur, -short_eur) as open_position_eur
from sides
