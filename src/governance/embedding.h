/*
 * embedding.h
 *	  The subjects that embed a shared type, as they would be on a new version of it.
 */
#ifndef SCHEMAREG_EMBEDDING_H
#define SCHEMAREG_EMBEDDING_H

#include "review/review.h"

typedef struct Embedding
{
	const Version *latest; /* of the subject that embeds it */
	Review review;		   /* of that version once it has moved; its schema is NULL on a problem */
	const char *problem;   /* why it would no longer parse, or NULL */
} Embedding;

typedef enum EmbeddingChoice
{
	EMBEDDINGS_ALL,
	EMBEDDINGS_WITH_CONSUMERS,
} EmbeddingChoice;

/* Return false to stop.  What the visitor allocates is freed after each. */
typedef bool (*EmbeddingVisitor)(Embedding *embedding, void *state);

/* Visit, by name, each subject whose latest version refers to the proposal's, directly or not. */
extern void embeddings_visit(const Proposal *proposal, EmbeddingChoice choice,
							 EmbeddingVisitor visit, void *state);

/* Name them, and warn of those whose own level would refuse the move. */
extern void embeddings_report(const Proposal *proposal, Findings *findings);

#endif
