/* months.h: the months in English, whatever the locale. */
#pragma once

/* From 1 for "January". */
const char *sc_month_name(int month);
