-- Today's legs revalued under each day's moves: relative for prices and currencies, and absolute
-- for zero rates. The checks have made sure that no move is missing.
with
  price_moves as materialized (
    select days.date, new.instrument, new.price / old.price as factor
    from days
    join prices new on new.date = days.date
    join prices old on (old.date, old.instrument) = (days.previous, new.instrument)),
  shifts as materialized (
    select days.date, new.currency, new.tenor, (new.percent - old.percent) / 100 as shift
    from days
    join curves new on new.date = days.date
    join curves old on (old.date, old.currency, old.tenor) = (days.previous, new.currency, new.tenor))
select fx.date, desk as part,
       sum(value_eur * (fx.factor * case
             when asset_class = 'cash' then 1
             when years > 0 then exp(-years * ((1 - far_weight) * near.shift + far_weight * far.shift))
             else price.factor end - 1)) as pnl_eur
from trades
join fx_moves fx using (currency)
left join price_moves price on (price.date, price.instrument) = (fx.date, trades.instrument)
left join shifts near on (near.date, near.currency, near.tenor) = (fx.date, trades.currency, trades.near)
left join shifts far on (far.date, far.currency, far.tenor) = (fx.date, trades.currency, trades.far)
group by fx.date, desk
