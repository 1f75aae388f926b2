/*
 * container.h
 *	  Reading the records of an Avro object container file.
 *
 * Both functions raise FAULT_INVALID_PAYLOAD or FAULT_OVER_LIMIT.  Nothing needs
 * closing: between calls a container holds only the host's memory.
 */
#ifndef SCHEMAREG_AVRO_CONTAINER_H
#define SCHEMAREG_AVRO_CONTAINER_H

#include "formats/base/json.h"

typedef struct AvroContainer AvroContainer;

/* Read the header.  "data", and what this call allocates, must outlive the reading. */
extern AvroContainer *avro_container_open(const char *data, size_t length);

/*
 * The next record as "decode" would give it, or NULL after the last.  Whatever
 * this call allocates may be released before the next one: the container only
 * resizes a block of its own, which host_realloc leaves with its first owner.
 */
extern Jv *avro_container_next(AvroContainer *container);

#endif
