#include <math.h>

#include "reporting/sql/values.h"
#include "tests/support/suite.h"

TEST(a_real_is_spelled_as_printf_spells_its_shortest_form)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        double digits = floor(g_rand_double_range(random, -1, 1) * pow(10, 1 + i % 17));
        double real = nextafter(digits / pow(10, i % 21), i % 5 ? digits / pow(10, i % 21) : 0);
        char expected[32] = "0";
        for (int count = 15; strtod(expected, NULL) != real; count++)
            g_snprintf(expected, sizeof expected, "%.*g", count, real);
        if (!g_str_equal(real_text(real).text, expected))
            ck_abort_msg("%s is spelled %s", expected, real_text(real).text);
    }
}
