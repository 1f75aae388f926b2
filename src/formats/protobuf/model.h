/*
 * model.h
 *	  A Protobuf schema in memory.
 *
 * The tree keeps what was written, so that it can be printed again.  Linking
 * then fills in the members marked "linked".  A schema that is not strict may
 * break any rule of protoc's, so nothing may rely on numbers or names being unique.
 */
#ifndef SCHEMAREG_PROTOBUF_MODEL_H
#define SCHEMAREG_PROTOBUF_MODEL_H

#include "formats/base/format.h"

#define MAX_FIELD_NUMBER 536870911

/* Numbered as in descriptor.proto.  A file that has a syntax is of no edition. */
typedef enum Edition
{
	NO_EDITION,
	EDITION_2023 = 1000,
	EDITION_2024,
} Edition;

/* Numbered likewise.  It changes nothing on the wire. */
typedef enum Visibility
{
	VISIBILITY_UNSET,
	VISIBILITY_LOCAL,
	VISIBILITY_EXPORT,
} Visibility;

/* Numbered as in FieldDescriptorProto. */
typedef enum FieldType
{
	TYPE_NAMED, /* not linked yet, or a map value that a lenient parse could not find */
	TYPE_DOUBLE,
	TYPE_FLOAT,
	TYPE_INT64,
	TYPE_UINT64,
	TYPE_INT32,
	TYPE_FIXED64,
	TYPE_FIXED32,
	TYPE_BOOL,
	TYPE_STRING,
	TYPE_GROUP,
	TYPE_MESSAGE,
	TYPE_BYTES,
	TYPE_UINT32,
	TYPE_ENUM,
	TYPE_SFIXED32,
	TYPE_SFIXED64,
	TYPE_SINT32,
	TYPE_SINT64,
} FieldType;

typedef enum WireType
{
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_LENGTH,
	WIRE_GROUP,
	WIRE_GROUP_END,
	WIRE_FIXED32,
} WireType;

typedef struct TypeTraits
{
	const char *keyword; /* NULL unless it is a scalar */
	WireType wire;
	FieldType family; /* types of one family read each other's bytes */
	int64_t min;
	uint64_t max; /* 0 unless it is an integer or an enum */
} TypeTraits;

extern const TypeTraits proto_types[TYPE_SINT64 + 1];

/* As written, or as an edition's features have it.  Numbered as in FieldDescriptorProto. */
typedef enum Label
{
	LABEL_NONE,
	LABEL_OPTIONAL,
	LABEL_REQUIRED,
	LABEL_REPEATED,
} Label;

extern const char *const proto_labels[LABEL_REPEATED + 1];

/* Messages that have a JSON form of their own. */
typedef enum WellKnown
{
	KNOWN_NONE,
	KNOWN_ANY,
	KNOWN_DECIMAL,
	KNOWN_DURATION,
	KNOWN_FIELD_MASK,
	KNOWN_TIMESTAMP,
	KNOWN_VALUE,
	KNOWN_WRAPPER, /* stands for its only field, as Struct and ListValue do too */
} WellKnown;

typedef struct ProtoFile ProtoFile;
typedef struct Message Message;
typedef struct Field Field;

/* The line is 0 in a descriptor. */
typedef struct Place
{
	const ProtoFile *file;
	int line;
	int column;
} Place;

typedef enum LiteralKind
{
	LITERAL_STRING,
	LITERAL_NUMBER,
	LITERAL_WORD,
	LITERAL_LIST,
	LITERAL_AGGREGATE,
} LiteralKind;

/* An option's value. */
typedef struct Literal
{
	LiteralKind kind;
	const char *key;  /* inside an aggregate; an extension's has brackets */
	const char *text; /* a string's bytes, or a spelling */
	size_t length;
	struct Literal *items;
	int count;
} Literal;

typedef struct NamePart
{
	const char *name;
	bool is_extension;
} NamePart;

typedef struct Option
{
	NamePart *parts;
	int nparts;
	Literal value;
	Place place; /* only if it was parsed from text */
} Option;

typedef struct Options
{
	Option *items;
	int count;
	const char *encoded; /* from a descriptor, until its types are linked */
	size_t encoded_length;
	const char *type_name; /* linked: as in google.protobuf.FileOptions */
	const char *scope;	   /* linked: where the search for an extension starts */
	const Field *field;	   /* linked: the owner, if that is a field */
	bool has_features;	   /* linked: it is in a file of an edition */
} Options;

/* One item of a "reserved" or "extensions" statement. */
typedef struct Range
{
	const char *name; /* instead of numbers */
	int start;
	int end; /* inclusive */
	bool has_end;
	bool continues;	  /* in the same statement as the item before */
	Options *options; /* shared by one "extensions" statement */
	Place place;
} Range;

typedef struct Ranges
{
	Range *items;
	int count;
} Ranges;

typedef struct Fields
{
	Field **items;
	int count;
} Fields;

typedef struct Messages
{
	Message **items;
	int count;
} Messages;

typedef struct Constant
{
	const char *name;
	int number;
	Options options;
	Place place;
} Constant;

typedef struct Enum
{
	const char *name;
	Constant *constants;
	int nconstants;
	Ranges reserved;
	Options options;
	Place place;
	Visibility visibility;
	const char *full_name; /* linked, as are the rest */
	bool is_open;		   /* a field of it holds any number */
	Map by_name;
	Map by_number; /* the first of its aliases */
} Enum;

typedef struct Oneof
{
	const char *name;
	int index;
	Fields fields;
	Options options;
	Place place;
} Oneof;

typedef struct Extend
{
	const char *target_name;
	Fields fields;
	Place place;
	Message *target; /* linked */
} Extend;

struct Field
{
	const char *name;
	int number;
	Label label;
	FieldType type;
	const char *type_name; /* NULL for a scalar, a group and map<> */
	Message *message;	   /* linked, unless it is a group or map<> */
	Message *parent;	   /* where it is declared */
	Oneof *oneof;
	Extend *extend;
	Options options; /* with default and json_name among them */
	Place place;
	const char *full_name; /* linked, as are the rest */
	const char *json_name;
	const char *key; /* in decoded JSON: the JSON name, unless another field has that too */
	size_t key_length;
	const Enum *enumeration;
	const Literal *default_value;
	bool repeated; /* a map too */
	bool packed;
	bool has_presence;
	bool checks_utf8;
};

struct Message
{
	const char *name;
	Message *parent;
	Fields fields;	  /* in the order written, with groups and the members of oneofs */
	Messages nested;  /* declared with "message" */
	Messages implied; /* by groups and map<> */
	Oneof **oneofs;
	int noneofs;
	Enum **enums;
	int nenums;
	Extend **extends;
	int nextends;
	Ranges reserved;
	Ranges extension_ranges;
	Options options;
	Place place;
	Visibility visibility;
	bool is_implied;
	bool is_map_entry;	   /* linked if declared; its fields are then the key and the value */
	const char *full_name; /* linked, as are the rest */
	int index;			   /* among its parent's nested, then implied, messages */
	int map_uses;		   /* fields that use a declared entry as a map */
	const Place *other_use;
	WellKnown well_known;
	Fields numbered; /* fields and known extensions, by number, the last of any twins */
	Map by_key;		 /* by name and JSON name; an extension by [full.name] */
};

typedef struct Rpc
{
	const char *name;
	const char *type_names[2]; /* request, response */
	bool streams[2];
	Options options;
	Place place;
	const Message *types[2]; /* linked */
} Rpc;

typedef struct Service
{
	const char *name;
	Rpc *rpcs;
	int nrpcs;
	Options options;
	Place place;
} Service;

typedef enum ImportKind
{
	IMPORT_PLAIN,
	IMPORT_PUBLIC,
	IMPORT_WEAK,
	IMPORT_OPTION,
} ImportKind;

typedef struct Import
{
	const char *path;
	ImportKind kind;
	Place place;
} Import;

typedef struct Imports
{
	Import *items;
	int count;
} Imports;

struct ProtoFile
{
	const char *path;	 /* NULL for the schema's own file */
	const char *subject; /* NULL unless it is a reference */
	int version;
	const char *syntax; /* NULL if not stated */
	bool proto3;
	Edition edition;
	bool from_descriptor;
	const char *package; /* "" if none */
	Place second_package;
	Imports imports;
	Message top; /* its messages, enums, extends and options; the full name is the package */
	Service *services;
	int nservices;
	bool visible;			/* linked: the own file imports it, perhaps through public imports */
	const Place *first_use; /* linked: where the own file names one of its types */
};

typedef enum SymbolKind
{
	SYMBOL_MESSAGE = 1,
	SYMBOL_ENUM = 2,
	SYMBOL_EXTENSION = 4,
	SYMBOL_OTHER = 8, /* only takes up its name */
} SymbolKind;

typedef struct Symbol
{
	SymbolKind kind;
	void *node;
	const Place *place;
} Symbol;

typedef struct ProtoSchema
{
	Schema base;
	ProtoFile *file;
	ProtoFile **files; /* the own file, references, then the built-ins that are needed */
	int nfiles;
	Map files_by_path;
	Map symbols;	   /* by full name */
	Messages messages; /* of every file, at any depth, each "top" too */
	Options **options; /* those of the own file */
	int noptions;
	size_t size; /* bytes of text in all files */
} ProtoSchema;

typedef struct BuiltinImport
{
	const char *path;
	const char *text;
} BuiltinImport;

/* Generated by the build.  Ends in a NULL path. */
extern const BuiltinImport proto_builtin_imports[];

/* model.c */
extern void proto_invalid(const Place *place, const char *fmt, ...) HOST_PRINTF(2, 3)
	__attribute__((noreturn));
extern void proto_check_depth(int depth);
extern Budget proto_budget(size_t size, const char *work);
extern FieldType proto_scalar_named(const char *keyword);
extern bool proto_is_packable(FieldType type);
extern bool proto_is_map_key(FieldType type);
extern bool proto_is_map(const Field *field);

/* Written with the keyword.  A delimited field of an edition has TYPE_GROUP too, but is none. */
extern bool proto_is_group(const Field *field);
extern Field *proto_map_key(const Field *field);
extern Field *proto_map_value(const Field *field);
extern const char *proto_type_text(const Field *field);
extern const char *proto_local_name(const Message *message);
extern char *proto_camel_case(const char *name, bool capital);
extern char *proto_lower_case(const char *name);
extern Field *proto_field_numbered(const Message *message, int number);
extern const Constant *proto_constant_numbered(const Enum *enumeration, int number);
extern void proto_add_field(Fields *fields, Field *field);
extern void proto_add_message(Messages *messages, Message *message);
extern Fields proto_sorted_fields(Fields fields);
extern Ranges proto_sorted_ranges(Ranges ranges);
extern Ranges proto_merged_ranges(Ranges ranges);
extern bool proto_ranges_hold(Ranges merged, int number);
extern void *proto_sorted(const void *items, int count, size_t size,
						  int (*compare)(const void *, const void *));
extern void proto_add_option(Options *options, const char *name, bool is_extension, Literal value);
extern bool proto_option_is(const Option *option, const char *name);
extern const Literal *proto_option(const Options *options, const char *name);
extern bool proto_option_is_true(const Options *options, const char *name);

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

#endif
