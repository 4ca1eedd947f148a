-- One factor moves at a time. A currency that gains 10% against the euro is quoted at rate / 1.1.
with
  rungs as (select value * :step as move from json_each('[-4, -3, -2, -1, 0, 1, 2, 3, 4]')),
  factors as (
    select currency as factor, rate, sum(value_eur) as exposure_eur
    from trades left join market_data using (currency) where currency <> 'EUR' group by currency
    union all
    select asset_class, null, sum(value_eur)
    from trades where asset_class in ('equity', 'commodity') group by asset_class)
select factor, move, rate / (1 + move) as rate, exposure_eur * move as pnl_eur
from factors cross join rungs
order by factor, move
