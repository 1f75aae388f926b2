/*
 * fuzz_protobuf_descriptor.c
 *	  The bytes of a FileDescriptorProto.
 */
#include "formats/base/base64.h"
#include "protobuf_input.h"

static void
work(void *arg)
{
	const Bytes *descriptor = arg;
	Bytes text = {0};

	base64_encode(&text, descriptor->data, descriptor->length);
	check_text(bytes_text(&text), NULL);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return run_on_parts(work, 1, data, size);
}
