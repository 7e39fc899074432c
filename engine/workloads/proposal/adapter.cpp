#include "engine/workloads/proposal/adapter.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw::proposal {

std::optional<ProposalRequest> adapterFor(const Function& entry, ProposalRequest request, bool isCpp) {
    const std::vector<Parameter>& parameters = entry.parameters;
    const CXType returned = plainType(clang_getCursorResultType(entry.cursor));
    const bool storesResult = numberTypeOf(returned) && !hasResult(entry);
    if (!isCallable(entry) ||
        (!storesResult && std::ranges::all_of(parameters, &std::string::empty, &Parameter::conversion))) {
        return std::nullopt;
    }
    std::vector<std::string> declared = transformed(parameters, [](const Parameter& one) {
        return concat(one.isConst ? "const " : "", one.spelling, one.isBuffer ? "* " : " ", one.name);
    });
    const std::string passed = join(parameters, ", ", [isCpp](const Parameter& one) {
        const std::string conversion = !isCpp && one.isBuffer ? "(void*)" : one.conversion;
        return conversion.ends_with('>') ? concat(conversion, "(", one.name, ")") : conversion + one.name;
    });
    if (storesResult) {
        const bool isPlain = returned.kind != CXType_Enum && returned.kind != CXType_Bool;
        declared.push_back(concat(isPlain ? taken(clang_getTypeSpelling(returned)) : "int", "* returned"));
    }
    const std::string included = pathText(request.source.filename());
    request.entry = entry.name + "_call";
    request.source.replace_filename(pathFromText(concat(request.entry, request.source.extension())));
    request.text = concat("/* Written by Tunewright, whose kernel files pass only numbers and buffers of them. */\n",
                          passed.find("std::add_pointer") == std::string::npos ? "" : "#include <type_traits>\n",
                          "#include \"", included, "\"\n\nvoid ", request.entry, "(", join(declared, ", "), ") {\n    ",
                          storesResult ? "*returned = " : "", entry.scope, entry.scope.empty() ? "" : "::", entry.name,
                          "(", passed, ");\n}\n");
    return request;
}

} // namespace tw::proposal
