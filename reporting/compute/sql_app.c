#include "reporting/compute/sql_app.h"

int sql_app_main(void)
{
    return 1;
}
