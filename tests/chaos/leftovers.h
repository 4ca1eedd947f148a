/* leftovers.h: the audit of what must be gone once all work is done. */
#pragma once

/* While the servers still run, so that their stopping hides nothing: no open run, no child process,
 * no temporary file. */
void leftovers_audit(void);

/* After they have stopped: no process at all, and every database and artifact is whole. */
void remains_audit(void);

/* Each file of the folder has the digest that its name says. */
void artifacts_audit(const char *folder);
