#pragma once

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/gpu.h"
#include "engine/trial/target.h"
#include "engine/trial/trial.h"

#include <bit>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// Turns messages into bytes and back. A plain struct is sent field by field, in order, with no list to keep in step.
// An enum takes part through `lastOf`.
namespace tw {

static_assert(std::endian::native == std::endian::little);

constexpr Architecture lastOf(Architecture /*kind*/) {
    return Architecture::Arm;
}
constexpr Os lastOf(Os /*kind*/) {
    return Os::MacOs;
}
constexpr GpuApi lastOf(GpuApi /*kind*/) {
    return GpuApi::Cuda;
}
constexpr Status lastOf(Status /*kind*/) {
    return Status::Failed;
}
constexpr Phase lastOf(Phase /*kind*/) {
    return Phase::Time;
}

struct AnyField {
    template <typename Field>
    operator Field() const;
};

/// The most initialisers that the struct takes.
template <typename Struct, typename... Fields>
constexpr std::size_t fieldCount() {
    if constexpr (requires { Struct{Fields{}..., AnyField{}}; }) {
        return fieldCount<Struct, Fields..., AnyField>();
    } else {
        return sizeof...(Fields);
    }
}

/// A struct with more fields than the last case has does not compile.
template <typename Struct>
void passFields(Struct& value, auto& wire) {
    constexpr std::size_t count = fieldCount<Struct>();
    if constexpr (count == 1) {
        auto& [a] = value;
        wire(a);
    } else if constexpr (count == 2) {
        auto& [a, b] = value;
        wire(a, b);
    } else if constexpr (count == 3) {
        auto& [a, b, c] = value;
        wire(a, b, c);
    } else if constexpr (count == 4) {
        auto& [a, b, c, d] = value;
        wire(a, b, c, d);
    } else if constexpr (count == 5) {
        auto& [a, b, c, d, e] = value;
        wire(a, b, c, d, e);
    } else if constexpr (count == 6) {
        auto& [a, b, c, d, e, f] = value;
        wire(a, b, c, d, e, f);
    } else if constexpr (count == 7) {
        auto& [a, b, c, d, e, f, g] = value;
        wire(a, b, c, d, e, f, g);
    } else if constexpr (count == 8) {
        auto& [a, b, c, d, e, f, g, h] = value;
        wire(a, b, c, d, e, f, g, h);
    } else if constexpr (count == 9) {
        auto& [a, b, c, d, e, f, g, h, i] = value;
        wire(a, b, c, d, e, f, g, h, i);
    } else if constexpr (count == 10) {
        auto& [a, b, c, d, e, f, g, h, i, j] = value;
        wire(a, b, c, d, e, f, g, h, i, j);
    } else if constexpr (count == 11) {
        auto& [a, b, c, d, e, f, g, h, i, j, k] = value;
        wire(a, b, c, d, e, f, g, h, i, j, k);
    } else if constexpr (count == 12) {
        auto& [a, b, c, d, e, f, g, h, i, j, k, l] = value;
        wire(a, b, c, d, e, f, g, h, i, j, k, l);
    } else if constexpr (count == 13) {
        auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = value;
        wire(a, b, c, d, e, f, g, h, i, j, k, l, m);
    } else {
        auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = value;
        wire(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
    }
}

class WireWriter {
public:
    std::string bytes;
    /// If set, gives what is written in place of each path that is not empty.
    std::function<std::filesystem::path(const std::filesystem::path&)> mapPath;

    template <typename... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    template <typename Value>
    void put(const Value& value) {
        if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, bool>) {
            put(static_cast<std::uint8_t>(value));
        } else if constexpr (std::is_arithmetic_v<Value>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else {
            passFields(value, *this);
        }
    }

    void put(const std::string& text) {
        put(static_cast<std::uint32_t>(text.size()));
        bytes += text;
    }

    void put(const std::filesystem::path& path) { put(pathText(mapPath && !path.empty() ? mapPath(path) : path)); }

    template <typename First, typename Second>
    void put(const std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }

    template <typename Value>
    void put(const std::optional<Value>& value) {
        put(value.has_value());
        if (value) {
            put(*value);
        }
    }

    template <typename Value>
    void put(const std::vector<Value>& values) {
        put(static_cast<std::uint32_t>(values.size()));
        if constexpr (std::is_floating_point_v<Value>) {
            bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
        } else {
            for (const Value& value : values) {
                put(value);
            }
        }
    }

    template <typename... Kinds>
    void put(const std::variant<Kinds...>& value) {
        put(static_cast<std::uint8_t>(value.index()));
        std::visit(*this, value);
    }
};

/// Throws WorkError rather than read past the end or make a value that cannot be.
class WireReader {
public:
    explicit WireReader(std::string_view bytes) : bytes_(bytes) {}

    template <typename... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    void expectEnd() const { require(bytes_.empty()); }

private:
    static void require(bool sound) {
        if (!sound) {
            throw WorkError("bad_message", "A message between Tunewright's programs is damaged.");
        }
    }

    std::string_view take(std::size_t size) {
        require(size <= bytes_.size());
        const std::string_view taken = bytes_.substr(0, size);
        bytes_.remove_prefix(size);
        return taken;
    }

    template <typename Value>
    Value next() {
        Value value{};
        get(value);
        return value;
    }

    std::size_t nextUpTo(std::size_t last) {
        const std::size_t number = next<std::uint8_t>();
        require(number <= last);
        return number;
    }

    template <typename Value>
    void get(Value& value) {
        if constexpr (std::is_enum_v<Value>) {
            value = static_cast<Value>(nextUpTo(static_cast<std::size_t>(lastOf(Value{}))));
        } else if constexpr (std::is_arithmetic_v<Value>) {
            take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        } else {
            passFields(value, *this);
        }
    }

    void get(bool& value) { value = nextUpTo(1) == 1; }
    void get(std::string& text) { text = take(next<std::uint32_t>()); }

    void get(std::filesystem::path& path) {
        try {
            path = pathFromText(next<std::string>());
        } catch (const std::system_error&) {
            require(false);
        }
    }

    template <typename First, typename Second>
    void get(std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }

    template <typename Value>
    void get(std::optional<Value>& value) {
        value = next<bool>() ? std::optional(next<Value>()) : std::nullopt;
    }

    template <typename Value>
    void get(std::vector<Value>& values) {
        const std::size_t count = next<std::uint32_t>();
        if constexpr (std::is_floating_point_v<Value>) {
            const std::string_view taken = take(count * sizeof(Value));
            values.resize(count);
            taken.copy(reinterpret_cast<char*>(values.data()), taken.size());
        } else {
            while (values.size() < count) {
                get(values.emplace_back());
            }
        }
    }

    template <typename... Kinds>
    void get(std::variant<Kinds...>& value) {
        const std::size_t wanted = nextUpTo(sizeof...(Kinds) - 1);
        std::size_t index = 0;
        ((index++ == wanted ? get(value.template emplace<Kinds>()) : void()), ...);
    }

    std::string_view bytes_;
};

template <typename Message>
std::string toWire(const Message& message) {
    WireWriter writer;
    writer(message);
    return std::move(writer.bytes);
}

template <typename Message>
Message fromWire(std::string_view bytes) {
    Message message{};
    WireReader reader(bytes);
    reader(message);
    reader.expectEnd();
    return message;
}

} // namespace tw
