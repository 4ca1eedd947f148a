-- The holdings, with a bond or a forward leg divided into its payments. Under any scenario a leg is
-- worth value_eur * (1 + price move) * exp(-shift of its zero rate * years) * (1 + currency move).
select date, desk, instrument, asset_class, holdings.currency, paid_on,
       coalesce(years, 0.0) as years, near, far, coalesce(far_weight, 0.0) as far_weight,
       quantity * coalesce(present_value, mark) / rate as value_eur
from holdings join fx using (date, currency) left join flows using (date, instrument)
order by date, desk, instrument, paid_on
