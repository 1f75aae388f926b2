/*
 * sample.h
 *	  A made-up value of a stored version, for tests and documentation.
 */
#ifndef SCHEMAREG_SAMPLE_H
#define SCHEMAREG_SAMPLE_H

#include "catalog/subject.h"
#include "formats/base/json.h"

/* One seed always gives one value.  With NULL, a seed is drawn.  Needs an operation. */
extern const Jv *sample_of_version(Subject subject, int version, const int64 *seed);

#endif
