/*
 * test_protobuf_oracle.c
 *	  The corpus and generated files, with protoc as the judge of text and descriptors.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/base/base64.h"
#include "formats/protobuf/wire.h"
#include "protobuf_support.h"

/* A line of protoc's text format, and the lines inside it if it opens a block. */
typedef struct Node
{
	const char *line;
	struct Node *children;
	int count;
} Node;

static Node
read_node(const char *line, char **rest)
{
	Node node = {.line = line};

	while (line[strlen(line) - 1] == '{' && *rest != NULL)
	{
		const char *next = strsep(rest, "\n");

		next += strspn(next, " ");
		if (next[0] == '\0' || strcmp(next, "}") == 0)
			break;

		Node child = read_node(next, rest);

		*ARRAY_PUSH(node.children, node.count) = child;
	}
	return node;
}

static bool
starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *
oneof_name(const Node *message, long index)
{
	for (int i = 0; i < message->count; i++)
		if (starts(message->children[i].line, "oneof_decl") && index-- == 0)
			return message->children[i].children[0].line;
	return "no such oneof";
}

static bool
is_default_json_name(const Node *field, const char *line)
{
	return starts(line, "json_name: ") &&
		   strcmp(line + strlen("json_name: "),
				  proto_camel_case(field->children[0].line + strlen("name: "), false)) == 0;
}

static int
compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

/*
 * The node as text in which only those orders count that mean something: of
 * top-level messages, of the first constant, and inside options.
 */
static const char *
meaning(const Node *node, const Node *parent, bool in_options)
{
	const char **parts = host_alloc(node->count * sizeof(char *) + 1);
	Bytes text = {0};
	int count = 0;
	int constants = 0;

	if (strcmp(node->line, "options {") == 0 && node->count == 0)
		return "";
	in_options |= starts(node->line, "options");
	bytes_printf(&text, "%s\n", node->line);
	for (int i = 0; i < node->count; i++)
	{
		const Node *child = &node->children[i];

		if (in_options || starts(child->line, "message_type") ||
			(starts(child->line, "value") && constants++ == 0))
			bytes_append_text(&text, meaning(child, node, in_options));
		else if (starts(child->line, "oneof_index: "))
			parts[count++] = oneof_name(parent, strtol(strchr(child->line, ' '), NULL, 10));
		else if (!is_default_json_name(node, child->line) && !strstr(child->line, "_dependency: "))
			parts[count++] = meaning(child, node, false);
	}
	qsort((void *) parts, count, sizeof(char *), compare_texts);
	for (int i = 0; i < count; i++)
		bytes_append_text(&text, parts[i]);
	return bytes_text(&text);
}

static void
check_same_meaning(const char *what, const char *ours, const char *theirs)
{
	size_t same = 0;

	while (ours[same] != '\0' && ours[same] == theirs[same])
		same++;
	if (ours[same] == theirs[same])
		return;
	same = same > 80 ? same - 80 : 0;
	FAIL("%s differs from the original:\n%.200s\n--- against\n%.200s", what, ours + same,
		 theirs + same);
}

static bool
append_compiled(Bytes *sets, const char *text)
{
	Bytes set;

	if (!protoc_compile(text, &set))
	{
		FAIL("protoc says: %s", set.data);
		return false;
	}
	bytes_append(sets, set.data, set.length);
	return true;
}

static void
check_lookups(const Schema *schema, const char *descriptor, const Jv *imports)
{
	const Schema *theirs = pb_parse_with(descriptor, imports);
	const Schema *their_text = pb_parse_with(pb_canonical(theirs), imports);

	CHECK(pb_finds(theirs, schema, imports));
	CHECK(pb_finds(schema, theirs, imports));
	CHECK(pb_finds(their_text, schema, imports));
	CHECK(pb_finds(pb_parse_with(pb_serialized(schema), imports), schema, imports));
	CHECK(pb_finds(pb_parse_with(pb_serialized(their_text), imports), theirs, imports));
	CHECK_INT(pb_compare(theirs, schema, true).count + pb_compare(schema, theirs, true).count, 0);
}

static void
check_with_protoc(const char *text, const Jv *imports)
{
	static const char *const names[] = {"", "the canonical text", "the normal form",
										"the descriptor"};
	const Schema *schema = pb_parse_with(text, imports);
	Bytes sets = {0};
	Bytes ours = {0};
	Bytes decoded;

	for (int i = 0; imports != NULL && i < imports->count; i++)
		protoc_write(jv_get_text(imports->items[i], "name"),
					 jv_get_text(imports->items[i], "schema"));
	if (!append_compiled(&sets, text))
		return;
	check_lookups(schema, protoc_descriptor(sets), imports);
	if (!append_compiled(&sets, pb_canonical(schema)) ||
		!append_compiled(&sets, pb_normalized(schema)))
		return;

	const char *serialized = pb_serialized(schema);

	CHECK(base64_decode(&ours, serialized, strlen(serialized)));
	wire_write_tag(&sets, 1, WIRE_LENGTH);
	wire_write_scalar(&sets, TYPE_BYTES, (Scalar){.text = ours.data, .length = ours.length});

	/* With the file itself at hand, protoc spells out custom options too. */
	if (!CHECK(protoc_run(sets, &decoded, "--decode=google.protobuf.FileDescriptorSet", "default",
						  "google/protobuf/descriptor.proto", NULL)))
		return;

	Node set = read_node("{", &decoded.data);

	if (!CHECK_INT(set.count, lengthof(names)))
		return;
	for (size_t i = 1; i < lengthof(names); i++)
		check_same_meaning(names[i], meaning(&set.children[i], &set, false),
						   meaning(&set.children[0], &set, false));
}

static void
check_properties(const char *text, const Jv *imports)
{
	const Schema *schema = pb_parse_with(text, imports);
	const char *canonical = pb_canonical(schema);
	const char *normalized = pb_normalized(schema);
	const Schema *stored = pb_parse_with(canonical, imports);
	Findings warnings = {0};
	SchemaFields fields = {0};
	Map paths = {0};

	CHECK_TEXT(pb_canonical(stored), canonical);
	CHECK_TEXT(pb_normalized(stored), normalized);
	CHECK_TEXT(pb_normalized(pb_parse_with(normalized, imports)), normalized);
	CHECK_TEXT(pb_summary(pb_compare(stored, schema, true)), "");
	protobuf_format.review(stored, schema_history_of((const Schema *[]){schema, schema}, 2),
						   &warnings);
	CHECK_TEXT(pb_summary(warnings), "");

	protobuf_format.list_fields(schema, &fields);
	for (int i = 0; i < fields.count; i++)
		map_put_text(&paths, fields.items[i].path, schema);
	CHECK_INT((int64_t) paths.count, fields.count);
}

TEST(every_corpus_file_is_accepted_and_means_the_same_to_protoc)
{
	const Jv *cases = corpus_read("accept/protobuf.jsonl");

	if (cases == NULL)
		return;
	CHECK(cases->count >= 125);
	for (int i = 0; i < cases->count; i++)
	{
		const Jv *item = cases->items[i];
		uint64_t mark = host_mark();

		test_case("%s", jv_get_text(item, "name"));
		check_properties(jv_get_text(item, "schema"), jv_get(item, "imports"));
		check_with_protoc(jv_get_text(item, "schema"), jv_get(item, "imports"));
		host_release(mark);
	}
}

TEST(generated_files_print_and_normalize_to_a_fixed_point)
{
	for (int i = 0; i < 150; i++)
	{
		uint64_t mark = host_mark();
		const char *text = pb_random_schema();

		test_case("%s", text);
		check_properties(text, NULL);
		if (i < 15)
			check_with_protoc(text, NULL);
		host_release(mark);
	}
}

TEST(rare_grammar_means_the_same_to_protoc)
{
	static const char *const files[] = {
		PROTO2
		"package a.b; import 'google/protobuf/descriptor.proto';"
		"message R { optional int32 min = 1; repeated string in = 2; optional R sub = 3;"
		"  optional group Deep = 4 { optional sint64 x = 1; } map<string, float> m = 5;"
		"  optional K k = 6; optional bytes b = 7; extensions 100 to max; }"
		"enum K { TWO = 2; ONE = 1; reserved -5 to -3, 600000000 to max; reserved 'X'; }"
		"extend R { repeated double d = 100; }"
		"extend google.protobuf.FieldOptions { optional R r = 5000; repeated uint64 u = 5001; }"
		"extend google.protobuf.ExtensionRangeOptions { optional string why = 5000; }"
		"extend google.protobuf.MethodOptions { optional R call = 5000; }"
		"message M { optional int32 a = 1 [(r).sub.min = -0x10, (u) = 18446744073709551615,"
		"    (b.r).sub.in = 'x', (u) = 010, (r).in = 'y', (r).in = 'y', (r).(d) = 1e-7];"
		"  optional int32 b = 2 [(.a.b.r) = { in: ['p', 'q'] in: 'r'; Deep < x: -1 >,"
		"    m { key: 'k' value: 0.00001 } [a.b.d]: [inf, 1.5e+300] k: ONE b: '\\xff\\0' }];"
		"  optional K k = 3; optional float f = 4 [default = 16777217]; extensions 10, 20 to 30 [(why) = 'w']; }"
		"extend R { optional group Ext = 101 { optional bool t = 1; } }"
		"service S { option deprecated = true; rpc A (stream .a.b.M) returns (M) {"
		"  option (call).min = 1; option idempotency_level = IDEMPOTENT; }; rpc B (M) returns (stream M); }",
		PROTO3 "message message { message optional {} optional optional repeated = 1;"
			   "  map<string, map> map = 2; optional int32 _x = 3; int32 X_x = 4; } message map {}"
			   "enum A { option allow_alias = true; ZERO = 0; NIL = 0; LOW = -2147483648; }",
		"message Set { option message_set_wire_format = true; extensions 4 to max; }"
		"message Item { extend Set { optional Item item = 2000000000; } }",
		"import weak 'google/protobuf/any.proto'; import public 'google/type/money.proto';"
		"message M { optional google.protobuf.Any a = 1 [lazy = true];"
		"  optional string s = 2 [default = '\\u00e9\\U0001F600\\ud83d\\ude00\\?']; }",
	};

	for (int i = 0; i < lengthof(files); i++)
	{
		test_case("file %d", i);
		check_properties(files[i], NULL);
		check_with_protoc(files[i], NULL);
	}
}

TEST(every_built_in_compiles_and_passes_the_strict_checks)
{
	Bytes importer = {0};
	Bytes set;
	int count = 0;

	for (const BuiltinImport *builtin = proto_builtin_imports; builtin->path; builtin++, count++)
	{
		test_case("%s", builtin->path);
		check_properties(builtin->text, NULL);
		bytes_printf(&importer, "import \"%s\";", builtin->path);
	}
	CHECK_INT(count, 30);
	CHECK(protoc_compile(importer.data, &set));
}

/*
 * protoc reads our bytes and writes them again in its own way.
 */
TEST(protoc_writes_the_same_bytes_for_generated_values)
{
	for (int i = 0; i < 300; i++)
	{
		uint64_t mark = host_mark();
		const char *text = pb_random_schema();
		const Schema *schema = pb_parse(text);
		const Jv *value = pb_random_value(schema);
		Bytes ours = {0};
		Bytes readable;
		Bytes theirs;

		test_case("%s %s", text, jv_text(value));
		protobuf_format.encode(schema, NULL, value, &ours);
		CHECK_TEXT(jv_text(protobuf_format.decode(schema, NULL, NULL, ours.data, ours.length)),
				   jv_text(value));
		if (i < 40)
		{
			Bytes payload = {ours.data + 1, ours.length - 1, 0};

			protoc_write("default", text);
			if (CHECK(protoc_run(payload, &readable, "--decode=p.q.M0", "default", NULL)) &&
				CHECK(protoc_run(readable, &theirs, "--encode=p.q.M0", "default", NULL)))
				CHECK_TEXT(pb_hex(payload), pb_hex(theirs));
		}
		host_release(mark);
	}
}
