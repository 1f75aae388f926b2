/*
 * console.h
 *	  The web console's files.
 */
#ifndef SCHEMAREG_CONSOLE_H
#define SCHEMAREG_CONSOLE_H

#include <microhttpd.h>

#include "server/answer.h"

/* NULL unless the path is the console's and the console is on.  It needs no login. */
extern Answer *console_answer(const char *path, const char *accept_encoding);

/* What keeps a page of ours from running, loading or being framed by anything else. */
extern bool console_add_headers(struct MHD_Response *response);

#endif
