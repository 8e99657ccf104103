#include "case/file/forms.h"

#include <ctype.h>
#include <strings.h>

#define MAGIC(bytes) (bytes), sizeof(bytes) - 1

static const char bitcode[] = "LLVM bitcode; translate it with 'llvm-spirv FILE -o FILE.spv'";

static const struct {
    const char *magic;
    size_t size;
    const char *description;
} binaries[] = {
    {MAGIC("BC\xc0\xde"), bitcode},
    {MAGIC("\xde\xc0\x17\x0b"), bitcode},
    {MAGIC("\x1f\x8b"), "compressed with gzip; unpack it with 'gunzip'"},
    {MAGIC("\xfd\x37zXZ"), "compressed with xz; unpack it with 'unxz'"},
    {MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd; unpack it with 'unzstd'"},
    {MAGIC("BZh"), "compressed with bzip2; unpack it with 'bunzip2'"},
    {MAGIC("PK\x03\x04"), "a zip archive; unpack it with 'unzip'"},
    {MAGIC("\177ELF"), "an ELF file, such as a program or a device's binary; give the SPIR-V or "
                       "OpenCL C that it was built from"},
    {MAGIC("__CLANG_OFFLOAD_BUNDLE__"),
     "an offload bundle; take the module out with 'clang-offload-bundler --unbundle'"},
};

// SPIR-V's magic number as dumps show it, in either byte order.
static const struct {
    const char *start;
    const char *description;
} dumps[] = {
    {"00000000: 0302 2307", "a hex dump of SPIR-V; turn it back with 'xxd -r FILE FILE.spv'"},
    {"00000000: 0723 0203", "a hex dump of SPIR-V; turn it back with 'xxd -r FILE FILE.spv'"},
    {"AwIjB", "SPIR-V in base64; turn it back with 'base64 -d FILE > FILE.spv'"},
    {"119734787 ", "llvm-spirv's own text form; turn it back with 'llvm-spirv -to-binary FILE'"},
};

// Whether the magic number is among the first digits, whatever stands between them.
static bool is_hex_dump(const char *text)
{
    char digits[64] = "";
    size_t count = 0;
    const char *brace = memchr(text, '{', strnlen(text, 200));
    for (const char *next = brace ? brace + 1 : text; *next && count + 1 < sizeof digits; next++) {
        if (next[0] == '0' && tolower((unsigned char)next[1]) == 'x')
            next++;
        else if (isxdigit((unsigned char)*next))
            digits[count++] = *next;
        else if (!strchr(" \t\r\n,:\\x\"", *next))
            break;
    }
    return strstr(digits, "03022307") || strstr(digits, "07230203") || strstr(digits, "23070302") ||
           strstr(digits, "02030723");
}

static bool has_line_starting(const char *text, const char *start)
{
    for (const char *at = text; (at = strstr(at, start)); at++)
        if (at == text || at[-1] == '\n')
            return true;
    return false;
}

static const char *unreadable_text(const char *text)
{
    text += strspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(dumps); i++)
        if (starts_with(text, dumps[i].start))
            return dumps[i].description;
    if (is_hex_dump(text))
        return "a hex dump of SPIR-V; cut it down to the digits, without offsets, and turn it back "
               "with 'xxd -r -p FILE FILE.spv'";
    if (has_line_starting(text, "target triple = ") || has_line_starting(text, "define "))
        return "LLVM IR; translate it with 'llvm-as FILE -o - | llvm-spirv -o FILE.spv'";
    return NULL;
}

// Source may quote assembly in a comment, but seldom at the start of a line.
static bool is_assembly(const char *text)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n");
        if (starts_with(line, "OpCapability ") || starts_with(line, "OpMemoryModel ") ||
            starts_with(line, "; spirvet-case:"))
            return true;
    }
    return false;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static enum file_form form_of_text(const char *path, const char *text)
{
    if (has_extension(path, ".hip"))
        return FORM_HIP;
    if (has_extension(path, ".cl"))
        return FORM_OPENCL_C;
    if (has_extension(path, ".spvasm") || !strchr(text, '(') || !strchr(text, '{'))
        return FORM_MODULE;
    return strstr(text, "__global__") ? FORM_HIP
           : strstr(text, "kernel")   ? FORM_OPENCL_C
                                      : FORM_MODULE;
}

bool file_form_of(const char *path, const struct text *contents, enum file_form *form,
                  struct error *error)
{
    *form = FORM_MODULE;
    for (size_t i = 0; i < COUNT_OF(binaries); i++)
        if (contents->length >= binaries[i].size &&
            memcmp(contents->data, binaries[i].magic, binaries[i].size) == 0)
            return FAIL(error, "it is %s", binaries[i].description);
    if (strlen(contents->data) != contents->length || is_assembly(contents->data))
        return true;
    *form = form_of_text(path, contents->data);
    const char *description = has_extension(path, ".cl") && strstr(contents->data, "kernel ") &&
                                      !strstr(contents->data, "spir_kernel ")
                                  ? NULL
                                  : unreadable_text(contents->data);
    return !description || FAIL(error, "it is %s", description);
}
