/*
 * alignment.h
 *	  Which field of one schema is which field of another.
 *
 * The review, diff(), impact() and the rules about removal all start from here.
 */
#ifndef SCHEMAREG_ALIGNMENT_H
#define SCHEMAREG_ALIGNMENT_H

#include "formats/base/format.h"

typedef struct AlignedField AlignedField;

/* The parts of a field that can be long, and whether each is unlike its partner's. */
typedef struct Differs
{
	bool type;
	bool doc;
	bool default_value;
	bool aliases;
	bool symbols;
} Differs;

struct AlignedField
{
	const SchemaField *field;
	AlignedField *parent;	 /* NULL at the top */
	AlignedField *partner;	 /* the same field on the other side, or NULL */
	AlignedField *lookalike; /* without a partner: what it was probably renamed from or to */
	const char *top;		 /* at the top: its owner, if the other side has that type too */
	int position;			 /* among its parent's fields */
	bool deprecated;		 /* by the format's own marker, or by the word DEPRECATED in its doc */
	Differs differs;		 /* all false without a partner */
};

typedef struct AlignedFields
{
	AlignedField *items; /* parents before their children */
	int count;
} AlignedFields;

typedef struct Alignment
{
	AlignedFields before;
	AlignedFields after;
} Alignment;

/* One schema's fields with their parents, and no partners. */
extern AlignedFields fields_of(const Schema *schema);

/* Call it again if docs are added. */
extern void fields_mark_deprecated(AlignedFields fields);

/*
 * Partners have one number or, without numbers, one name or an alias on the
 * "after" side.  Their parents are partners too, unless their type has moved to or
 * from the top.
 */
extern Alignment align_schemas(const Schema *before, const Schema *after);

/* The same for two fresh listings. */
extern Alignment align_fields(AlignedFields before, AlignedFields after);

/* Whether it has no partner, though its parent has one: the root of what was added or removed. */
extern bool field_is_unmatched(const AlignedField *field);

/* Whether "path" is "ancestor" or lies under it.  Everything lies under "". */
extern bool path_is_within(const char *path, const char *ancestor);

#endif
