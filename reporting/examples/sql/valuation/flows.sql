-- What one unit of a bond or a forward leg still pays after each close, and its present value.
-- The zero rate of a payment is (1 - far_weight) of the near pillar's and far_weight of the far one's.
with recursive
  held as (select * from instruments
           where asset_class in ('bond', 'forward') and instrument in (select instrument from trades)),
  schedule (instrument, years_back, paid_on, amount) as (
    select instrument, 0, maturity, 1 + coupon / 100 from held
    union all
    -- Where a year has no 29 February, SQLite would go on to March.
    select instrument, years_back + 1,
           min(date(maturity, -(years_back + 1) || ' years'),
               date(maturity, 'start of month', -(years_back + 1) || ' years', '+1 month', '-1 day')),
           coupon / 100
    from schedule join held using (instrument)
    where coupon <> 0 and paid_on > (select min(date) from trades)),
  due as (
    select date, instrument, currency, paid_on, amount,
           (julianday(paid_on) - julianday(date)) / 365 as years
    from (select distinct date from trades) join schedule on paid_on > date join held using (instrument)),
  -- The first and the last pillar also stand alone, which makes the curve flat beyond them.
  spans as (
    select date, currency, lag(tenor, 1, tenor) over curve as near, tenor as far,
           lag(zero, 1, zero) over curve as near_zero, zero as far_zero,
           lag(years, 1, 0) over curve as from_years, years as to_years
    from pillars window curve as (partition by date, currency order by years)
    union all
    select date, currency, tenor, tenor, zero, zero, max(years), 1e6 from pillars group by date, currency),
  placed as (
    select due.*, near, far, near_zero, far_zero,
           iif(near = far, 0.0, (years - from_years) / (to_years - from_years)) as far_weight
    from due join spans using (date, currency)
    where years > from_years and years <= to_years)
select date, instrument, currency, paid_on, amount, years, near, far, far_weight,
       amount * exp(-(near_zero + far_weight * (far_zero - near_zero)) * years) as present_value
from placed
order by date, instrument, paid_on
