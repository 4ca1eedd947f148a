/* sql_app.h: the built-in app. The compute role runs it as a child: this same program, started
 * again with this one argument. */
#pragma once

#define SQL_APP_ARGUMENT "--sql-app"

/* Reads Input/ and writes Output/ in the working folder. Returns the exit status. */
int sql_app_main(void);
