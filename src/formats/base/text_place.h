/*
 * text_place.h
 *	  Lines and columns: of the values in a JSON text, and of the last fault in a schema.
 */
#ifndef SCHEMAREG_TEXT_PLACE_H
#define SCHEMAREG_TEXT_PLACE_H

#include "formats/base/json.h"

/* Both count from 1, and the column counts characters.  Zeros are no place. */
typedef struct TextPlace
{
	int line;
	int column;
} TextPlace;

/* Past a byte order mark, if there is one. */
extern const char *text_without_mark(const char *text);

/* Whether two texts differ in no more than a byte order mark and CRLF for LF. */
extern bool texts_read_alike(const char *a, const char *b);

typedef struct JsonPlaces
{
	Map by_slot;
	TextPlace root;
} JsonPlaces;

/* "root" is what jv_parse made of the text. */
extern JsonPlaces json_places(const char *text, const Jv *root);

/* Where a member's key or an item stands, given the address of its pointer in the tree. */
extern TextPlace json_place_of(const JsonPlaces *places, Jv *const *slot);

/* The same for a member by its key, or "otherwise" if the object has no such member. */
extern TextPlace json_place_of_member(const JsonPlaces *places, const Jv *object, const char *key,
									  TextPlace otherwise);

/*
 * Where a parser stopped in the schema's own text: at a place or, if it works from
 * a tree, at the key that the text's outline gives the part at fault.
 *
 * As with errno, a parser notes this just before it raises a fault, and a caller who
 * wants it clears it first.  It is kept apart from the fault because it must outlast
 * the host's turning that into an error of its own.
 */
typedef struct FaultSite
{
	TextPlace place;
	char key[1024];
} FaultSite;

extern void fault_site_clear(void);
extern void fault_site_at(TextPlace place);
extern void fault_site_in(const char *key);
extern const FaultSite *fault_site(void);

#endif
