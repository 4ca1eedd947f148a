-- What each cause alone would have made of the opening legs, and what the day's deals made.
with
  opening as (select * from legs where date < :as_of),
  old_curve as (select currency, tenor, zero from pillars where date < :as_of),
  shifts as (select currency, tenor, pillars.zero - old_curve.zero as shift
             from pillars join old_curve using (currency, tenor) where date = :as_of),
  -- A payment's worth today on yesterday's curve, over its worth then. One that fell due is cash.
  ageing as (
    select old.instrument, old.paid_on,
           old.amount / old.present_value * iif(old.paid_on <= :as_of, 1,
             exp(-new.years * ((1 - new.far_weight) * near.zero + new.far_weight * far.zero))) as factor
    from flows old
    left join flows new on (new.date, new.instrument, new.paid_on) = (:as_of, old.instrument, old.paid_on)
    left join old_curve near on (near.currency, near.tenor) = (new.currency, new.near)
    left join old_curve far on (far.currency, far.tenor) = (new.currency, new.far)
    where old.date < :as_of)
select desk, 'Carry' as cause, value_eur * (factor - 1) as pnl_eur
from opening join ageing using (instrument, paid_on)
union all
select desk, 'Prices', value_eur * (new.mark / old.mark - 1)
from opening
join marks old using (date, instrument)
join marks new on (new.date, new.instrument) = (:as_of, opening.instrument)
where opening.asset_class in ('equity', 'commodity')
union all
select desk, 'Rates', -value_eur * years * ((1 - far_weight) * near.shift + far_weight * far.shift)
from opening
join shifts near on (near.currency, near.tenor) = (opening.currency, opening.near)
join shifts far on (far.currency, far.tenor) = (opening.currency, opening.far)
union all
select desk, 'FX', value_eur * (old.rate / new.rate - 1)
from opening
join market_data old using (date, currency)
join market_data new on (new.date, new.currency) = (:as_of, opening.currency)
union all
-- What is held at neither close has no mark, and needs none: its deals net to nothing.
select desk, 'New deals', quantity * (coalesce(mark, 0) - price) / rate
from deals
join instruments using (instrument)
join market_data on (market_data.date, market_data.currency) = (:as_of, instruments.currency)
left join marks on (marks.date, marks.instrument) = (:as_of, deals.instrument)
