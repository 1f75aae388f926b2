/*
 * listing.c
 *	  Lists of any length, and searches that cross contexts.
 *
 * A prefix of subjects becomes ranges of qualified names, so that every list is
 * read in index order through a cursor and stops at the end of its page.
 */
#include "postgres.h"

#include "catalog/config.h"
#include "catalog/listing.h"
#include "catalog/parse.h"

#define PAGE_CAP 1000

/* UTF-8 never has this byte, so after a prefix it sorts above every name with that prefix. */
#define ABOVE_ALL "\xff"

/* The names of every named context lie between these two. */
#define NAMED_START ":."
#define NAMED_END ":/"

/* From "start" up to but without "end". */
typedef struct Range
{
	const char *start;
	const char *end;
} Range;

/* They do not overlap. */
typedef struct Ranges
{
	Range *items;
	int count;
} Ranges;

/* A list on its way to one of the visitors. */
typedef struct Walk
{
	Paging page;
	int64 position;
	NameVisitor visit_name;
	NumberVisitor visit_number;
	NamedNumberVisitor visit_pair;
	SchemaVisitor visit_schema;
	bool (*admits)(const char *subject, void *state);
	void *state;
	Map aliases; /* from a subject to the array of its aliases */
} Walk;

/*
 * Each name from $1 up to $2 that has a live version or, with $3, any.  It
 * takes one step down the index per subject, however many versions each has.
 */
#define FIRST_SUBJECT(comparison)                                                                  \
	"(SELECT v.subject FROM schemareg.versions v WHERE v.subject " comparison                      \
	" AND v.subject < $2 "                                                                         \
	"AND v.state <> 'purged' AND (v.state = 'live' OR $3) ORDER BY v.subject LIMIT 1)"
#define WITH_SUBJECTS                                                                              \
	"WITH RECURSIVE walk (subject) AS (" FIRST_SUBJECT(                                            \
		">= $1") " UNION ALL SELECT n.subject "                                                    \
				 "FROM walk, LATERAL " FIRST_SUBJECT("> walk.subject") " n) "

/* Whether the schema "s" has a rule of the type $4, if that is not empty. */
#define HAS_RULE_TYPE                                                                              \
	"($4 = '' OR jsonb_path_exists(s.rule_set, '$.*[*] ? (@.type == $wanted)', "                   \
	"jsonb_build_object('wanted', $4)))"

Paging
page_capped(Paging page)
{
	if (page.limit <= 0 || page.limit > PAGE_CAP)
		page.limit = PAGE_CAP;
	return page;
}

bool
prefix_spans_contexts(const char *prefix)
{
	return strncmp(prefix, ALL_CONTEXTS, strlen(ALL_CONTEXTS)) == 0;
}

static bool
walk_goes_on(const Walk *walk)
{
	return walk->page.limit <= 0 || walk->position < (int64) walk->page.offset + walk->page.limit;
}

/*
 * The LIMIT of a query that goes on with the walk.  Without one, the planner
 * expects every row to be read, and would sort them all for the first page.
 */
static Arg
rows_wanted(const Walk *walk)
{
	return arg_bigint(walk->page.limit <= 0 || walk->admits != NULL
						  ? PG_INT64_MAX
						  : (int64) walk->page.offset + walk->page.limit - walk->position);
}

static bool
visit_row(Row row, void *state)
{
	Walk *walk = state;

	if (walk->admits != NULL && !walk->admits(version_from_row(row)->subject, walk->state))
		return true;
	if (walk->position++ < walk->page.offset)
		return true;

	if (walk->visit_name != NULL)
		walk->visit_name(row_text(row, 0), walk->state);
	else if (walk->visit_number != NULL)
		walk->visit_number(row_int(row, 0), walk->state);
	else if (walk->visit_pair != NULL)
		walk->visit_pair(row_text(row, 0), row_int(row, 1), walk->state);
	else
	{
		Version *version = version_from_row(row);

		walk->visit_schema(version, map_get_text(&walk->aliases, version->subject), walk->state);
	}
	return walk_goes_on(walk);
}

static void
add_range(Ranges *ranges, const char *start, const char *end)
{
	*ARRAY_PUSH(ranges->items, ranges->count) = (Range){start, end};
}

static void
add_prefix(Ranges *ranges, const char *context, const char *prefix)
{
	const char *qualified = subject_of(context, prefix).qualified;
	const char *end = psprintf("%s" ABOVE_ALL, prefix);

	if (strcmp(context, DEFAULT_CONTEXT) == 0 && strcmp(prefix, NAMED_START) < 0 &&
		strcmp(end, NAMED_END) > 0)
	{
		/* Go round the named contexts, but keep the bare names that had to be qualified. */
		add_range(ranges, prefix, NAMED_START);
		add_range(ranges, NAMED_END, end);
		qualified = subject_of(context, NAMED_START).qualified;
	}
	add_range(ranges, qualified, psprintf("%s" ABOVE_ALL, qualified));
}

static int
compare_ranges(const void *a, const void *b)
{
	return strcmp(((const Range *) a)->start, ((const Range *) b)->start);
}

static void
sort_ranges(Ranges ranges)
{
	if (ranges.count > 1)
		qsort(ranges.items, ranges.count, sizeof(Range), compare_ranges);
}

static Ranges
prefix_ranges(const char *prefix)
{
	Ranges ranges = {0};

	if (strcmp(prefix, ALL_CONTEXTS) == 0)
		add_range(&ranges, "", ABOVE_ALL);
	else if (prefix_spans_contexts(prefix))
	{
		const char **contexts;
		int ncontexts = store_contexts(&contexts);

		prefix += strlen(ALL_CONTEXTS);
		add_prefix(&ranges, DEFAULT_CONTEXT, prefix);
		for (int i = 0; i < ncontexts; i++)
			add_prefix(&ranges, contexts[i], prefix);
	}
	else
	{
		Subject subject = subject_parse(prefix);

		add_prefix(&ranges, subject.context, subject.name);
	}
	sort_ranges(ranges);
	return ranges;
}

void
list_subjects(const char *prefix, Selection selection, Paging page, NameVisitor visit, void *state)
{
	Walk walk = {.page = page, .visit_name = visit, .state = state};
	Ranges ranges = prefix_ranges(prefix);

	/* NOT EXISTS could become a join, which would not keep the order. */
	for (int i = 0; i < ranges.count && walk_goes_on(&walk); i++)
		QUERY_EACH(visit_row, &walk,
				   WITH_SUBJECTS "SELECT subject FROM walk WHERE NOT $4 OR (SELECT true "
								 "FROM schemareg.versions v WHERE v.subject = walk.subject "
								 "AND v.state = 'live' ORDER BY v.version DESC LIMIT 1) IS NULL",
				   arg_text(ranges.items[i].start), arg_text(ranges.items[i].end),
				   arg_bool(selection != SELECT_LIVE), arg_bool(selection == SELECT_DELETED));
}

static int
compare_name_with_range(const void *name, const void *item)
{
	const Range *range = item;

	if (strcmp(name, range->start) < 0)
		return -1;
	return strcmp(name, range->end) >= 0;
}

/*
 * Note the aliases whose names are in the ranges, and widen those to their targets.
 */
static void
add_aliases(Ranges *ranges, Map *aliases)
{
	int nprefixes = ranges->count;

	for (int i = 0; i < nprefixes; i++)
	{
		Rows rows = QUERY("SELECT scope, settings ->> 'alias' FROM schemareg.config "
						  "WHERE scope >= $1 AND scope < $2 AND settings ->> 'alias' <> '' "
						  "ORDER BY scope",
						  arg_text(ranges->items[i].start), arg_text(ranges->items[i].end));

		for (int j = 0; j < rows.count; j++)
		{
			Subject alias = subject_parse(row_text(rows.items[j], 0));
			const char *target =
				subject_parse_in(alias.context, row_text(rows.items[j], 1)).qualified;

			if (map_get_text(aliases, target) == NULL)
			{
				map_put_text(aliases, target, jv_array());
				if (!bsearch(target, ranges->items, nprefixes, sizeof(Range),
							 compare_name_with_range))
					add_range(ranges, target, psprintf("%s\x01", target));
			}
			jv_append(map_get_text(aliases, target), jv_string(alias.qualified));
		}
	}
	sort_ranges(*ranges);
}

void
list_schemas(const SchemaFilter *filter, Paging page, SchemaVisitor visit, void *state)
{
	static const char every_version[] = SELECT_VERSIONS
		"WHERE v.subject >= $1 AND v.subject < $2 AND v.state <> 'purged' "
		"AND (v.state = 'live' OR $3) AND " HAS_RULE_TYPE " ORDER BY v.subject, v.version LIMIT $5";
	static const char latest_versions[] =
		WITH_SUBJECTS "SELECT s.* FROM walk, LATERAL (" SELECT_VERSIONS
					  "WHERE v.subject = walk.subject AND v.state <> 'purged' "
					  "AND (v.state = 'live' OR $3) ORDER BY v.version DESC LIMIT 1) s "
					  "WHERE " HAS_RULE_TYPE " LIMIT $5";

	Walk walk = {.page = page, .visit_schema = visit, .admits = filter->admits, .state = state};
	Ranges ranges = prefix_ranges(filter->prefix);

	if (filter->aliases)
		add_aliases(&ranges, &walk.aliases);

	for (int i = 0; i < ranges.count && walk_goes_on(&walk); i++)
		QUERY_EACH(visit_row, &walk, filter->latest_only ? latest_versions : every_version,
				   arg_text(ranges.items[i].start), arg_text(ranges.items[i].end),
				   arg_bool(filter->up_to != STATE_LIVE),
				   arg_text(filter->rule_type != NULL ? filter->rule_type : ""),
				   rows_wanted(&walk));
}

void
list_versions(Subject subject, Selection selection, Paging page, NumberVisitor visit, void *state)
{
	Walk walk = {.page = page, .visit_number = visit, .state = state};

	QUERY_EACH(visit_row, &walk,
			   "SELECT CASE WHEN $4 AND v.state <> 'live' THEN -v.version ELSE v.version END "
			   "FROM schemareg.versions v WHERE v.subject = $1 AND v.state <> 'purged' "
			   "AND CASE v.state WHEN 'live' THEN $2 ELSE $3 END ORDER BY v.version LIMIT $5",
			   arg_text(subject.qualified), arg_bool(selection != SELECT_DELETED),
			   arg_bool(selection != SELECT_LIVE), arg_bool(selection == SELECT_SIGNED),
			   rows_wanted(&walk));
}

void
list_contexts(const char *prefix, Paging page, NameVisitor visit, void *state)
{
	Walk walk = {.page = page, .visit_name = visit, .state = state};

	QUERY_EACH(visit_row, &walk,
			   "SELECT context FROM (SELECT '.' UNION ALL SELECT context FROM schemareg.contexts) "
			   "c (context) WHERE starts_with(context, $1) ORDER BY context COLLATE \"C\"",
			   arg_text(prefix));
}

void
list_referrers(const Version *target, VersionState up_to, Paging page, NumberVisitor visit,
			   void *state)
{
	Walk walk = {.page = page, .visit_number = visit, .state = state};

	QUERY_EACH(visit_row, &walk,
			   "SELECT s.id FROM schemareg.schemas s WHERE s.ref_keys @> ARRAY[$1] AND EXISTS ("
			   "SELECT FROM schemareg.versions v WHERE v.id = s.id AND v.context = s.context "
			   "AND v.state <> 'purged' AND (v.state = 'live' OR $2) OFFSET 0) "
			   "ORDER BY s.context, s.id",
			   arg_bigint(target->key), arg_bool(up_to != STATE_LIVE));
}

void
list_holders(const Version *schema, VersionState up_to, Paging page, NamedNumberVisitor visit,
			 void *state)
{
	Walk walk = {.page = page, .visit_pair = visit, .state = state};

	/* The states are spelled so that the index by subject and number cannot apply. */
	QUERY_EACH(visit_row, &walk,
			   "SELECT subject, max(version) FROM schemareg.versions "
			   "WHERE id = $1 AND context = $2 AND state IN ('live', $3) "
			   "GROUP BY subject ORDER BY subject",
			   arg_int(schema->id), arg_text(schema->context),
			   arg_text(up_to == STATE_LIVE ? "live" : "deleted"));
}

/*
 * A UUID with its four dashes, or with none.
 */
static bool
is_guid(const char *text)
{
	const char *shape = strchr(text, '-') != NULL ? "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
												  : "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";

	for (; *shape != '\0'; shape++, text++)
	{
		if (*shape == '-' ? *text != '-' : !isxdigit((unsigned char) *text))
			return false;
	}
	return *text == '\0';
}

#define GUID_IDS                                                                                   \
	"SELECT s.context, s.id FROM schemareg.schemas s WHERE s.guid = $1::uuid AND EXISTS ("         \
	"SELECT FROM schemareg.versions v WHERE v.id = s.id AND v.context = s.context "                \
	"AND v.state <> 'purged' OFFSET 0) ORDER BY s.context, s.id"

void
list_guid_ids(const char *guid, NamedNumberVisitor visit, void *state)
{
	Walk walk = {.visit_pair = visit, .state = state};

	if (is_guid(guid))
		QUERY_EACH(visit_row, &walk, GUID_IDS, arg_text(guid));
}

Version *
search_guid(const char *guid)
{
	if (!is_guid(guid))
		return NULL;

	Rows rows = QUERY(GUID_IDS " LIMIT 1", arg_text(guid));

	if (rows.count == 0)
		return NULL;
	return store_version_with_id(row_text(rows.items[0], 0), row_int(rows.items[0], 1), NULL,
								 STATE_DELETED);
}

Version *
search_version(Subject subject, int version, VersionState up_to)
{
	Version *found = store_version(subject.qualified, version, up_to);

	if (found == NULL && strcmp(subject.context, DEFAULT_CONTEXT) == 0)
	{
		const char **contexts;
		int ncontexts = store_contexts(&contexts);

		for (int i = 0; i < ncontexts && found == NULL; i++)
			found = store_version(subject_of(contexts[i], subject.name).qualified, version, up_to);
	}
	return found != NULL ? found : store_require_version(subject.qualified, version, up_to);
}

Version *
search_id(int id, Subject subject)
{
	if (subject.name[0] == '\0')
		return store_version_with_id(subject.context, id, NULL, STATE_DELETED);

	Version *found = store_version_with_id(subject.context, id, subject.qualified, STATE_DELETED);

	if (found != NULL || strcmp(subject.context, DEFAULT_CONTEXT) != 0)
		return found;

	Rows contexts = QUERY("SELECT context FROM schemareg.schemas WHERE id = $1 AND context <> '.' "
						  "ORDER BY context",
						  arg_int(id));

	for (int i = 0; i < contexts.count && found == NULL; i++)
	{
		Subject namesake = subject_of(row_text(contexts.items[i], 0), subject.name);

		found = store_version_with_id(namesake.context, id, namesake.qualified, STATE_DELETED);
	}

	/* A deserializer names its topic's subject even if the id was registered under another. */
	return found != NULL ? found : store_version_with_id(DEFAULT_CONTEXT, id, NULL, STATE_DELETED);
}

Version *
search_metadata(Subject subject, const Jv *properties, VersionState up_to)
{
	Rows rows =
		QUERY(SELECT_VERSIONS "WHERE v.subject = $1 AND v.state <> 'purged' "
							  "AND (v.state = 'live' OR $2) AND s.metadata IS NOT NULL "
							  "AND coalesce(s.metadata -> 'properties', '{}') @> $3 "
							  "ORDER BY v.version DESC LIMIT 1",
			  arg_text(subject.qualified), arg_bool(up_to != STATE_LIVE), arg_json(properties));

	return rows.count > 0 ? version_from_row(rows.items[0]) : NULL;
}

int
search_highest_id(const char *context)
{
	Rows rows =
		QUERY("SELECT max(id) FROM schemareg.schemas WHERE context = $1", arg_text(context));

	return row_int(rows.items[0], 0);
}

const char *
version_text_as(const Version *version, const char *style)
{
	const Content *content = &version->content;

	if (content->text != NULL && (style == NULL || style[0] == '\0'))
		return content->text;

	/* This refuses a text that was erased. */
	const Schema *schema = parse_version(version);
	const char *printed = content->format->print_as(schema, style);

	return printed != NULL ? printed : content->text;
}
