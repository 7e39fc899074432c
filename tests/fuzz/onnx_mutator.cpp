#include "tests/fuzz/onnx_mutator.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <onnx/onnx_pb.h>

#include <array>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

namespace tw::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

struct Field {
    Message* message;
    const FieldDescriptor* descriptor;
};

void collectFields(Message& message, std::vector<Field>& found) {
    const auto& reflection = *message.GetReflection();
    std::vector<const FieldDescriptor*> present;
    reflection.ListFields(message, &present);
    for (const FieldDescriptor* field : present) {
        found.push_back({&message, field});
        if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) {
            continue;
        }
        if (!field->is_repeated()) {
            collectFields(*reflection.MutableMessage(&message, field), found);
            continue;
        }
        for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
            collectFields(*reflection.MutableRepeatedMessage(&message, field, index), found);
        }
    }
}

std::int64_t extremeNumber(std::minstd_rand& random) {
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    constexpr std::array<std::int64_t, 10> extremes = {0,       1,         3,         1 << 12,  1 << 20,
                                                       1 << 24, 1LL << 31, 1LL << 40, most / 2, most};
    const std::int64_t number = extremes.at(random() % extremes.size());
    return random() % 4 == 0 ? ~number : number;
}

void mutateList(const Field& field, std::minstd_rand& random) {
    const auto& reflection = *field.message->GetReflection();
    const auto index = static_cast<int>(random() % reflection.FieldSize(*field.message, field.descriptor));
    const FieldDescriptor::CppType type = field.descriptor->cpp_type();
    const bool grows = random() % 2 == 0;
    if (type == FieldDescriptor::CPPTYPE_INT64 && random() % 3 != 0) {
        reflection.SetRepeatedInt64(field.message, field.descriptor, index, extremeNumber(random));
    } else if (grows && type == FieldDescriptor::CPPTYPE_INT64) {
        reflection.AddInt64(field.message, field.descriptor, 1);
    } else if (grows && type == FieldDescriptor::CPPTYPE_STRING) {
        reflection.AddString(field.message, field.descriptor,
                             reflection.GetRepeatedString(*field.message, field.descriptor, index));
    } else if (grows && type == FieldDescriptor::CPPTYPE_MESSAGE) {
        reflection.AddMessage(field.message, field.descriptor)
            ->CopyFrom(reflection.GetRepeatedMessage(*field.message, field.descriptor, index));
    } else {
        reflection.SwapElements(field.message, field.descriptor, index,
                                reflection.FieldSize(*field.message, field.descriptor) - 1);
        reflection.RemoveLast(field.message, field.descriptor);
    }
}

void mutate(const Field& field, std::minstd_rand& random) {
    const auto& reflection = *field.message->GetReflection();
    const std::int64_t number = extremeNumber(random);
    if (field.descriptor->is_repeated()) {
        mutateList(field, random);
    } else if (field.descriptor->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
        reflection.SetInt64(field.message, field.descriptor, number);
    } else if (std::string raw = field.descriptor->name() == "raw_data"
                                     ? reflection.GetString(*field.message, field.descriptor)
                                     : std::string();
               raw.size() >= sizeof number) {
        std::memcpy(&raw[random() % (raw.size() / sizeof number) * sizeof number], &number, sizeof number);
        reflection.SetString(field.message, field.descriptor, raw);
    } else {
        reflection.ClearField(field.message, field.descriptor);
    }
}

} // namespace

std::optional<std::string> mutatedModel(std::string_view bytes, unsigned seed) {
    onnx::ModelProto model;
    std::vector<Field> fields;
    if (model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
        collectFields(model, fields);
    }
    if (fields.empty()) {
        return std::nullopt;
    }
    std::minstd_rand random(seed);
    mutate(fields[random() % fields.size()], random);
    return model.SerializeAsString();
}

} // namespace tw::fuzz
