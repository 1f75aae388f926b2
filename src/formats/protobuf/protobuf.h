/*
 * protobuf.h
 *	  The members of the format table that have files of their own.
 */
#ifndef SCHEMAREG_PROTOBUF_H
#define SCHEMAREG_PROTOBUF_H

#include "formats/protobuf/model.h"

extern void proto_compare(const Schema *reader, const Schema *writer, CompareOptions options,
						  Findings *findings);

extern const char *const proto_review_rules[];
extern void proto_review(const Schema *proposed, SchemaHistory history, Findings *findings);

extern void proto_list_fields(const Schema *schema, SchemaFields *fields);

extern void proto_list_tags(const Schema *base, TaggedEntities *entities);
extern const char *proto_edit_tags(const Schema *base, const TaggedEntities *add,
								   const TaggedEntities *remove);

/* One member of Confluent's meta option, such as "tags": its values as a list. */
extern const Jv *proto_field_tags(const Field *field);
extern Literal proto_meta(const Options *options, const char *option_name, const char *member);

extern bool proto_validate(const Schema *schema, const MessageOptions *options, const Jv *value,
						   Findings *violations);
extern void proto_encode(const Schema *schema, const MessageOptions *options, const Jv *value,
						 Bytes *out);
extern void proto_check_payload(const Schema *writer, const char *data, size_t length);
extern Jv *proto_decode(const Schema *writer, const Schema *reader, const MessageOptions *options,
						const char *data, size_t length);

extern const struct ValueType *proto_value_type(const Schema *schema, const char *message_name);
extern const char *proto_message_name(const Schema *schema, const char *data, size_t length);

/* The message of that name, or the first.  Raises FAULT_INVALID_ARGUMENT. */
extern const Message *proto_chosen_message(const ProtoSchema *schema, const char *name);

#endif
