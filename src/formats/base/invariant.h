/*
 * invariant.h
 *	  PostgreSQL's Assert, for the formats, which cannot include its headers.
 */
#ifndef SCHEMAREG_INVARIANT_H
#define SCHEMAREG_INVARIANT_H

#ifndef Assert
#ifdef USE_ASSERT_CHECKING
#include <assert.h>
#define Assert(condition) assert(condition)
#else
#define Assert(condition) ((void) 0)
#endif
#endif

#endif
