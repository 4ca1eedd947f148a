/* audit.h: once all is over, holds the engine's account of every run against the model. */
#pragma once

void audit_all(void);
