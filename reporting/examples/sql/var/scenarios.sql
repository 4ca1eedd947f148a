-- Each day's outcome, the worst first. The shortfall averages a tail of so many days, the last of
-- which may count in part. Rounding keeps 500 * (1 - 0.99) from being a hair over 5.
with ranked as (
  select date, sum(pnl_eur) as pnl_eur, row_number() over (order by sum(pnl_eur), date) as rank,
         round(:days * (1 - :es_confidence), 9) as tail
  from outcomes group by date)
select rank, date, pnl_eur, max(0, min(1, tail - (rank - 1))) / tail as es_weight
from ranked
order by rank
