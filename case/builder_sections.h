// What the builder's own files share.
#pragma once

#include "case/builder.h"

uint32_t builder_emit(struct builder *builder, struct words *section, SpvOp op, uint32_t type,
                      uint32_t id, struct operands operands);
uint32_t builder_intern(struct builder *builder, struct words *section, SpvOp op, uint32_t type,
                        struct operands operands);
void builder_add_section(struct builder *builder, struct words *words, const struct words *section);
