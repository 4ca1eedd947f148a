-- The change in value when one pillar alone rises. A payment takes its share of the rise.
with shares as (
  select currency, near as tenor, 1 - far_weight as share, years, value_eur from trades where years > 0
  union all
  select currency, far, far_weight, years, value_eur from trades where years > 0)
select currency, tenor, total(value_eur * (exp(-share * :shift_bp / 10000 * shares.years) - 1)) as change_eur
from pillars left join shares using (currency, tenor)
where currency in (select currency from shares)
group by currency, tenor
order by pillars.years, currency
