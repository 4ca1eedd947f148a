-- The factor by which a currency's worth in euros changed. Rates are in units per euro, so it is
-- the old rate over the new.
select days.date, new.currency, old.rate / new.rate as factor
from days
join market_data new on new.date = days.date
join market_data old on (old.date, old.currency) = (days.previous, new.currency)
where new.currency <> 'EUR'
union all
select date, 'EUR', 1.0 from days
