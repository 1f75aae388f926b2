/*
 * places.c
 *	  From the path of a finding to a line of a file.
 *
 * A path names a field of the proposed schema or, if the field is removed, of an earlier
 * one.  Either listing gives the keys under which an outline would declare the field and
 * its type.  A field that the file lacks is shown at its type, and one whose type is
 * imported at the field that leads there.
 */
#include "postgres.h"

#include "files/places.h"

static Map *
keys_by_path(const FileFormat *format, const Schema *schema)
{
	SchemaFields fields = {0};
	Map *by_path = palloc0(sizeof(Map));

	if (schema->format != format->format)
		return by_path;
	schema->format->list_fields(schema, &fields);

	FieldKeys *keys = host_alloc(sizeof(FieldKeys) * fields.count);

	format->key_fields(schema, fields, keys);
	for (int i = fields.count - 1; i >= 0; i--)
		map_put_text(by_path, fields.items[i].path, &keys[i]);
	return by_path;
}

static const FieldKeys *
keys_in_version(Locator *locator, int number, const char *path)
{
	const char *key = psprintf("%d", number);
	const Map *by_path = map_get_text(&locator->listings, key);

	if (by_path == NULL)
	{
		const Version *version =
			number == 0 ? NULL
						: store_version(locator->review->subject.qualified, number, STATE_DELETED);

		by_path = keys_by_path(locator->file->format,
							   version != NULL ? parse_version(version) : locator->review->schema);
		map_put_text(&locator->listings, key, by_path);
	}
	return map_get_text(by_path, path);
}

static FilePlace
find_in_file(Locator *locator, const SchemaFile *file, const FieldKeys *keys)
{
	Outline *outline = map_get_text(&locator->outlines, file->path);

	if (outline == NULL)
	{
		outline = palloc(sizeof(Outline));
		*outline = outline_make(file->format, file->path, file->text);
		map_put_text(&locator->outlines, file->path, outline);
	}

	const Declaration *declaration = map_get_text(&outline->declarations, keys->field);

	if (declaration == NULL)
		declaration = map_get_text(&outline->declarations, keys->owner);
	return declaration != NULL ? (FilePlace){file, declaration->place} : (FilePlace){0};
}

/* A nested type may be known to the set only by the type around it. */
static FilePlace
find_in_set(Locator *locator, const FieldKeys *keys)
{
	char *name = pstrdup(keys->owner);

	for (char *dot = name + strlen(name); dot != NULL; dot = strrchr(name, '.'))
	{
		*dot = '\0';

		List *definers = file_set_definers(locator->set, locator->file->format, name);

		if (definers != NIL)
			return find_in_file(locator, ((const Definer *) linitial(definers))->file, keys);
	}
	return (FilePlace){0};
}

Location
locate_finding(Locator *locator, const Finding *finding)
{
	Location location = {{locator->file, locator->file->start}};
	const char *path = finding->path != NULL ? finding->path : "";

	for (size_t length = strlen(path); length > 0; length--)
	{
		if (path[length] != '\0' && strchr(".[{", path[length]) == NULL)
			continue;
		host_check();

		const char *prefix = pnstrdup(path, length);
		const FieldKeys *keys = keys_in_version(locator, 0, prefix);

		if (keys == NULL && finding->version > 0)
			keys = keys_in_version(locator, finding->version, prefix);
		if (keys == NULL || keys->field == NULL)
			continue;

		FilePlace own = find_in_file(locator, locator->file, keys);

		if (own.file != NULL)
		{
			location.own = own;
			break;
		}
		if (location.imported.file == NULL)
			location.imported = find_in_set(locator, keys);
	}
	return location;
}
