/*
 * review.h
 *	  What the review of numbers and the review of fields share.
 */
#ifndef SCHEMAREG_PROTOBUF_REVIEW_H
#define SCHEMAREG_PROTOBUF_REVIEW_H

#include "formats/base/warnings.h"
#include "formats/protobuf/paths.h"

typedef enum Rule
{
	NUMBER_REUSED,
	NUMBER_NOT_RESERVED,
	RESERVATION_DROPPED,
	RENUMBERED,
	LOSSY_PROMOTION,
	BYTES_TO_STRING,
	REPEATED_TO_SINGULAR,
	BECAME_REQUIRED,
	WIRE_TYPE_CHANGED,
	ONEOFS_MERGED,
	TYPE_SWAPPED,
	JSON_NAME_CHANGED,
	FIRST_CONSTANT_CHANGED,
	SYNTAX_CHANGED,
	JSON_TYPE_CHANGED,
	PRESENCE_LOST,
	UTF8_ENFORCED,
	ENUM_CLOSED,
} Rule;

typedef struct Review
{
	const ProtoSchema *proposed;
	const ProtoSchema *latest;
	Paths paths;
	Warnings warnings; /* with the position in the history of the version at hand */
	Map explained;	   /* new fields and constants whose number's past has been found */
	Map enum_uses;	   /* each enum of the proposed schema, to the first field that has it */
	Budget budget;
} Review;

/* review.c */
extern void proto_warn(Review *review, Rule rule, const char *path, const char *message,
					   const char *hint);

/* review_fields.c */

/* Between proto2 and proto3.  To or from an edition, each feature that changes has a warning. */
extern bool proto_syntax_changes(const ProtoFile *now, const ProtoFile *before);
extern bool proto_same_encoding(const Field *a, const Field *b);
extern void proto_review_field(Review *review, const Field *now, const Field *before);
extern void proto_review_json_name(Review *review, const Field *now, const Field *before);
extern void proto_review_message_set(Review *review, const Message *now, const Message *before);
extern void proto_review_new_field(Review *review, const Field *field);
extern void proto_review_oneof(Review *review, const Oneof *oneof, const Message *message,
							   const Message *latest);

#endif
