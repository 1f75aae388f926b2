/*
 * harness.h
 *	  Unit tests of the formats.
 *
 * Each test_*.c is a program made of TEST blocks; harness.c supplies main, which
 * runs those whose name contains its argument, or all.  A failed check is
 * reported and the test goes on.  An uncaught fault ends the test as failed.  The
 * host's memory is released after each test.
 */
#ifndef SCHEMAREG_TEST_HARNESS_H
#define SCHEMAREG_TEST_HARNESS_H

#include "formats/base/format.h"
#include "host.h"

#define lengthof(array) ((int) (sizeof(array) / sizeof((array)[0])))

#define TEST(name)                                                                                 \
	static void test_##name(void);                                                                 \
	__attribute__((constructor)) static void register_##name(void)                                 \
	{                                                                                              \
		test_register(#name, test_##name, __LINE__);                                               \
	}                                                                                              \
	static void test_##name(void)

/* Each of these four gives whether it held. */
#define CHECK(condition) test_check(__FILE__, __LINE__, (condition), #condition)
#define CHECK_INT(actual, expected) test_check_int(__FILE__, __LINE__, (actual), (expected))
#define CHECK_TEXT(actual, expected) test_check_text(__FILE__, __LINE__, (actual), (expected))
#define CHECK_CONTAINS(text, part) test_check_contains(__FILE__, __LINE__, (text), (part))

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)

/* The statement must raise a fault of this kind whose message contains "part". */
#define CHECK_FAULT(kind, part, ...)                                                               \
	do                                                                                             \
	{                                                                                              \
		HostCatcher catcher_;                                                                      \
		host_push_catcher(&catcher_);                                                              \
		if (setjmp(catcher_.jump) == 0)                                                            \
		{                                                                                          \
			__VA_ARGS__;                                                                           \
			host_pop_catcher();                                                                    \
			FAIL("no fault was raised; expected \"%s\"", (part));                                  \
		}                                                                                          \
		else                                                                                       \
			test_check_fault(__FILE__, __LINE__, (kind), (part));                                  \
	} while (0)

/* Name the case at hand, to be shown beside any failure until the next call. */
extern void test_case(const char *fmt, ...) HOST_PRINTF(1, 2);

/* Count the test as skipped, or as failed where the variable CI is set.  The caller returns. */
extern void test_skip(const char *why);

/* Parse JSON that a test spells out. */
extern Jv *test_json(const char *text);

/*
 * The lines of a file such as "compat/avro.jsonl", as an array.  If the corpus is
 * absent, the test is marked as skipped and the result is NULL.
 */
extern Jv *corpus_read(const char *name);

/* Seeded anew before each test, from the variable TEST_SEED if that is set. */
extern uint64_t random_next(void);
extern int random_below(int bound);

/* For the macros. */
extern void test_register(const char *name, void (*run)(void), int line);
extern void test_fail(const char *file, int line, const char *fmt, ...) HOST_PRINTF(3, 4);
extern bool test_check(const char *file, int line, bool held, const char *condition);
extern bool test_check_int(const char *file, int line, int64_t actual, int64_t expected);
extern bool test_check_text(const char *file, int line, const char *actual, const char *expected);
extern bool test_check_contains(const char *file, int line, const char *text, const char *part);
extern void test_check_fault(const char *file, int line, FaultKind kind, const char *part);

#endif
