// libFuzzer's way into the targets: fuzzer --target=NAME [LIBFUZZER'S FLAGS] [CORPUS...]
#include "tests/fuzz/onnx_mutator.h"
#include "tests/fuzz/targets.h"

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>

namespace {

tw::fuzz::Target chosenTarget = nullptr;

std::string_view viewOf(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer chose these signatures.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(int* count, char*** arguments) {
    constexpr std::string_view option = "--target=";
    for (const std::string_view argument : std::span(*arguments, *count)) {
        if (argument == "--print-sample-frames") {
            std::cout << tw::fuzz::sampleFrames() << std::flush;
            std::_Exit(0);
        }
        if (argument.starts_with(option)) {
            chosenTarget = tw::fuzz::targetNamed(argument.substr(option.size()));
        }
    }
    if (chosenTarget == nullptr) {
        std::cerr << "Give --target=NAME, with one of the names in tests/fuzz/targets.cpp.\n";
        std::_Exit(2);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    constexpr int keepOutOfCorpus = -1;
    return chosenTarget(viewOf(data, size)) == tw::fuzz::Verdict::OtherFormat ? keepOutOfCorpus : 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    if (chosenTarget == tw::fuzz::targetNamed("onnx") && seed % 3 != 0) {
        if (const auto model = tw::fuzz::mutatedModel(viewOf(data, size), seed); model && model->size() <= room) {
            return model->copy(reinterpret_cast<char*>(data), room);
        }
    }
    return LLVMFuzzerMutate(data, size, room);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
