/*
 * options.h
 *	  The argument "options" of serialize() and deserialize().
 */
#ifndef SCHEMAREG_OPTIONS_H
#define SCHEMAREG_OPTIONS_H

#include "formats/base/format.h"
#include "formats/base/value_type.h"

typedef struct CodecOptions
{
	MessageOptions format;
	bool connect_types;
} CodecOptions;

/* Refuses what it does not know.  NULL is no options. */
extern CodecOptions codec_options(const Jv *given);

/* For connect_types.  The result lasts until the next call. */
extern const ValueType *cached_value_type(const char *context, int id, const Schema *schema,
										  const char *message_name);

#endif
