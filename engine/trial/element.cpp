#include "engine/trial/element.h"

#include <array>

namespace tw {
namespace {

struct TypeFacts {
    const char* longName;
    std::size_t bytes = 0;
    const char* name = longName;
};

const TypeFacts& factsOf(ElementType type) {
    static constexpr auto facts = std::to_array<TypeFacts>({{"float32", 4, "f32"},
                                                            {"float64", 8, "f64"},
                                                            {"int8", 1, "i8"},
                                                            {"int16", 2, "i16"},
                                                            {"int32", 4, "i32"},
                                                            {"int64", 8, "i64"},
                                                            {"uint8", 1, "u8"},
                                                            {"uint16", 2, "u16"},
                                                            {"uint32", 4, "u32"},
                                                            {"uint64", 8, "u64"},
                                                            {"bool", 1},
                                                            {"float16", 2},
                                                            {"bfloat16", 2},
                                                            {"float8"},
                                                            {"float4"},
                                                            {"int4"},
                                                            {"uint4"},
                                                            {"complex64"},
                                                            {"complex128"},
                                                            {"string"},
                                                            {"a newer type"},
                                                            {"unknown"}});
    static_assert(facts.size() == static_cast<std::size_t>(ElementType::Unknown) + 1);
    return facts.at(static_cast<std::size_t>(type));
}

} // namespace

std::size_t bytesOf(ElementType type) {
    return factsOf(type).bytes;
}

bool isFloat(ElementType type) {
    using enum ElementType;
    return type == F32 || type == F64 || type == F16 || type == BF16;
}

std::string nameOf(ElementType type) {
    return factsOf(type).name;
}

std::string longNameOf(ElementType type) {
    return factsOf(type).longName;
}

std::vector<std::string> elementTypeNames() {
    std::vector<std::string> names;
    for (int type = 0; type <= static_cast<int>(ElementType::U64); ++type) {
        names.push_back(nameOf(static_cast<ElementType>(type)));
    }
    return names;
}

} // namespace tw
