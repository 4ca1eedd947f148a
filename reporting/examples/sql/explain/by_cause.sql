select 'Carry' as cause, sum(carry_eur) as pnl_eur from by_desk
union all select 'Prices', sum(prices_eur) from by_desk
union all select 'Rates', sum(rates_eur) from by_desk
union all select 'FX', sum(fx_eur) from by_desk
union all select 'New deals', sum(new_deals_eur) from by_desk
union all select 'Residual', sum(residual_eur) from by_desk
