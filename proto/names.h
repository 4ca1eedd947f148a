/* names.h: which of users' texts may reach a subject or a header. libnats checks neither, and a
 * space or a line break in a subject is read by the broker as protocol.
 *
 * Each check gives NULL for good text, and otherwise the rule, worded to follow a member's name. */
#pragma once

typedef const char *sc_text_check(const char *text);

/* A type, step or signal name. */
sc_text_check sc_name_fault;

/* An instance id, or any other text that travels in a header. */
sc_text_check sc_id_fault;

/* A person's words, such as an operator's note. */
sc_text_check sc_note_fault;

/* A subject to publish on: no wildcard. */
sc_text_check sc_subject_fault;

/* A subject that a command may go to: also none of the engine's, an inbox or the broker's. */
sc_text_check sc_command_subject_fault;

/* A subject that the server may be told to send to later, with its own permissions: also none of
 * its other roles'. */
sc_text_check sc_outbound_subject_fault;
