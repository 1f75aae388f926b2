/*
 * test_md5.c
 *	  MD5, on each side of the lengths at which its padding changes.
 */
#include "formats/base/hex.h"
#include "formats/base/md5.h"
#include "harness.h"

TEST(digests_are_those_of_pythons_hashlib)
{
	const struct
	{
		size_t length;
		const char *digest;
	} cases[] = {
		{0, "d41d8cd98f00b204e9800998ecf8427e"},   {1, "93b885adfe0da089cdf634904fd59f71"},
		{55, "6912ee65fff2d9f9ce2508cddf8bcda0"},  {56, "51fdd1acda72405dfdfa03fcb85896d7"},
		{63, "48a6295221902e8e0938f773a7185e72"},  {64, "b2d3f56bc197fd985d5965079b5e7148"},
		{65, "8bd7053801c768420faf816fadba971c"},  {119, "1c772251899a7ff007400b888d6b2042"},
		{120, "b7ba1efc6022e9ed272f00b8831e26e6"}, {1000, "a24f1e3ef66950e1327f210e3997ba2c"},
	};
	char data[1000];

	for (int i = 0; i < lengthof(data); i++)
		data[i] = (char) (i % 251);
	for (int i = 0; i < lengthof(cases); i++)
	{
		char digest[MD5_BYTES];
		char hex[2 * MD5_BYTES + 1] = "";

		md5_digest(data, cases[i].length, digest);
		write_hex(hex, digest, MD5_BYTES);
		CHECK_TEXT(hex, cases[i].digest);
	}
}
