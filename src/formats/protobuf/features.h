/*
 * features.h
 *	  The features of Protobuf editions.
 */
#ifndef SCHEMAREG_FEATURES_H
#define SCHEMAREG_FEATURES_H

#include "formats/protobuf/wire.h"

/* Give each field and enum what its features, or its file's syntax, say. */
extern void proto_resolve_features(const ProtoSchema *schema, Budget *budget);

/* Refuse what protoc does of the features in the schema's own file. */
extern void proto_check_features(const ProtoSchema *schema);

/* Whether two fields of the message must not share a JSON name. */
extern bool proto_needs_unique_json_names(const Message *message);

extern bool proto_option_sets_features(const Options *options, const Option *option);

/* The field number of "features" in this kind of options; 0 outside an edition. */
extern int proto_features_number(const Options *options);

/* For descriptors, which keep only the features that bear on messages.  False if it sets none. */
extern bool proto_encode_features(const Options *options, const Option *option, Bytes *out);
extern void proto_decode_features(Options *options, Records run);

#endif
