#include "engine/deploy/library_files.h"

#include "engine/task/text.h"
#include "export_templates.h"

#include <algorithm>
#include <fstream>
#include <map>

namespace tw {
namespace {

using Fields = std::map<std::string, std::string>;

/// Replaces each @KEY@. A value is never searched for further keys.
std::string filled(std::string_view form, const Fields& fields) {
    std::string text;
    bool isKey = false;
    for (const std::string& part : split(form, '@')) {
        text += isKey ? fields.at(part) : part;
        isKey = !isKey;
    }
    return text;
}

/// Text from a study can neither end a C comment nor upset a compiler that does not read UTF-8.
std::string commentText(const std::string& raw) {
    std::string text = join(split(raw, '*'), "x");
    for (std::size_t at = 0; (at = text.find("\xc2\xb1", at)) != std::string::npos;) {
        text.replace(at, 2, "+-");
    }
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~' || c == '\\' || c == '?'; }, '_');
    return text;
}

std::string shapeText(const TensorInfo& tensor) {
    std::string text = tensor.name;
    for (const std::int64_t size : tensor.shape) {
        text += concat('[', size, ']');
    }
    return text;
}

std::string tensorComments(const std::string& array, const std::vector<TensorInfo>& tensors) {
    std::string lines;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        const std::string element = concat(array, '[', i, ']');
        lines += concat(" *   ", element, std::string(14 - element.size(), ' '), shapeText(tensors[i]), '\n');
    }
    return lines;
}

std::string tensorInitialisers(const std::vector<TensorInfo>& tensors) {
    std::string lines;
    for (const TensorInfo& tensor : tensors) {
        lines += concat("        tensor(", tensor.elements(), "), /* ", shapeText(tensor), " */\n");
    }
    return tensors.empty() ? "        NULL, /* it has none */\n" : lines;
}

std::string declarations(const KernelDescription& kernel) {
    const std::string tensors = tensorComments("constants", constantsOf(kernel.op)) +
                                tensorComments("inputs", inputsOf(kernel.op)) +
                                tensorComments("outputs", {outputOf(kernel.op)});
    return filled(templates::kernel, {{"PREFIX", kernel.prefix},
                                      {"SPEC", specOf(kernel.op)},
                                      {"TENSORS", tensors},
                                      {"ORIGIN", commentText(kernel.origin)},
                                      {"CONFIG", commentText(textOf(kernel.config))}});
}

/// The property that tells CMake by which name a program refers to the shared library.
std::string linkedAs(const LibraryLayout& layout, Os os) {
    if (os == Os::Windows) {
        return concat("IMPORTED_IMPLIB \"${_tw_root}/", layout.importLibrary, '"');
    }
    return concat("IMPORTED_SONAME \"", os == Os::MacOs ? "@rpath/" : "", pathFromText(layout.sharedLibrary).filename(),
                  '"');
}

} // namespace

LibraryLayout::LibraryLayout(const std::string& name, Os os)
    : header(concat("include/", name, ".h")),
      sharedLibrary(concat(os == Os::Windows ? "lib/" : "lib/lib", name, sharedLibrarySuffix(os))),
      staticLibrary(os == Os::Windows ? concat("lib/", name, "_static.lib") : concat("lib/lib", name, ".a")),
      importLibrary(os == Os::Windows ? concat("lib/", name, ".lib") : "") {}

std::vector<TextFile> libraryTextFiles(const std::string& name, const Target& target,
                                       const std::vector<KernelDescription>& kernels) {
    const LibraryLayout layout(name, target.os);
    const KernelDescription& shown = kernels.front();
    const std::map<Os, std::string> systems{{Os::Linux, "Linux"}, {Os::Windows, "Windows"}, {Os::MacOs, "Darwin"}};
    Fields fields{{"NAME", name},
                  {"TARGET", nameOf(target)},
                  {"SYSTEM", systems.at(target.os)},
                  {"SHARED", layout.sharedLibrary},
                  {"STATIC", layout.staticLibrary},
                  {"LINKED_AS", linkedAs(layout, target.os)},
                  {"PREFIX", shown.prefix},
                  {"SPEC", specOf(shown.op)},
                  {"THREADS", concat(shown.threads)},
                  {"CONSTANTS", tensorInitialisers(constantsOf(shown.op))},
                  {"INPUTS", tensorInitialisers(inputsOf(shown.op))},
                  {"OUTPUTS", tensorInitialisers({outputOf(shown.op)})}};
    for (const KernelDescription& kernel : kernels) {
        fields["KERNELS"] += declarations(kernel);
    }
    return {{layout.header, filled(templates::library, fields)},
            {concat("lib/cmake/", name, '/', name, "Config.cmake"), filled(templates::package, fields)},
            {concat("examples/", name, "/main.c"), filled(templates::exampleProgram, fields)},
            {concat("examples/", name, "/CMakeLists.txt"), filled(templates::exampleProject, fields)}};
}

TextFile threadPoolFile() {
    return {"include/tw_thread_pool.h", templates::threadPool};
}

bool isExportedHeader(const std::filesystem::path& file) {
    constexpr std::string_view mark = "/* Generated by Tunewright";
    static_assert(std::string_view(templates::library).starts_with(mark));
    std::string start(mark.size(), '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start == mark;
}

} // namespace tw
