#include "engine/workloads/proposal/entries.h"

#include "engine/base/error.h"
#include "engine/workloads/proposal/gpu_problem.h"

#include <algorithm>
#include <bit>
#include <set>

namespace tw::proposal {
namespace {

bool isStdComplex(CXType type) {
    return type.kind == CXType_Record && spellingOf(clang_getTypeDeclaration(type)) == "complex" &&
           clang_Type_getNumTemplateArguments(type) == 1;
}

/// Of a struct or a vector, the first number in it.
CXType firstNumberIn(CXType type) {
    if (isStdComplex(type)) {
        return plainType(clang_Type_getTemplateArgumentAsType(type, 0));
    }
    if (isArrayType(type) || type.kind == CXType_Vector || type.kind == CXType_ExtVector ||
        type.kind == CXType_Complex) {
        return firstNumberIn(plainType(clang_getElementType(type)));
    }
    for (const CXCursor field :
         type.kind == CXType_Record ? childrenOf(clang_getTypeDeclaration(type)) : std::vector<CXCursor>()) {
        if (field.kind == CXCursor_FieldDecl) {
            return firstNumberIn(typeOf(field));
        }
    }
    return type;
}

bool holdsPointers(CXType type) {
    // The insides of the library's containers are not looked into.
    const bool isContainer = type.kind == CXType_Record && !isUsers(clang_getTypeDeclaration(type)) &&
                             taken(clang_getTypeSpelling(type)).find("std::") != std::string::npos &&
                             !isStdComplex(type);
    return type.kind == CXType_Pointer || isContainer ||
           (type.kind == CXType_Record &&
            std::ranges::any_of(childrenOf(clang_getTypeDeclaration(type)), [](auto field) {
                return field.kind == CXCursor_FieldDecl && holdsPointers(typeOf(field));
            }));
}

Parameter parameterAt(CXCursor cursor, std::size_t position, bool isCpp) {
    Parameter parameter{cursor, spellingOf(cursor)};
    parameter.name = parameter.name.empty() ? concat("unnamed", position + 1) : parameter.name;
    CXType type = typeOf(cursor);
    const std::string written = taken(clang_getTypeSpelling(clang_getCursorType(cursor)));
    if (type.kind == CXType_LValueReference && clang_isConstQualifiedType(clang_getPointeeType(type)) != 0) {
        type = plainType(clang_getPointeeType(type));
    }
    const CXType whole = type;
    parameter.isBuffer = type.kind == CXType_Pointer || type.kind == CXType_LValueReference || isArrayType(type);
    if (type.kind == CXType_ConstantArray) {
        parameter.declaredBytes = static_cast<double>(bytesOfType(type));
    }
    for (bool inside = parameter.isBuffer; inside; inside = isArrayType(type)) {
        parameter.isConst |= isArrayType(type) && clang_isConstQualifiedType(type) != 0;
        type = elementsOf(type);
        parameter.isConst |= clang_isConstQualifiedType(type) != 0;
    }
    parameter.isChoice = type.kind == CXType_Enum || type.kind == CXType_Bool;
    const CXType held = parameter.isBuffer ? firstNumberIn(type) : type;
    const std::optional<ElementType> number = numberTypeOf(held);
    const bool isPlain = number && held.kind != CXType_Enum && held.kind != CXType_Bool;
    parameter.spelling = isPlain                         ? taken(clang_getTypeSpelling(clang_getUnqualifiedType(held)))
                         : held.kind == CXType_Enum      ? "int"
                         : held.kind == CXType_Unexposed ? "float"
                                                         : "unsigned char";
    // C++ turns a pointer to numbers into no other kind of pointer by itself.
    if (isCpp && number && parameter.isBuffer) {
        const CXType first = elementsOf(whole);
        const std::string target = taken(clang_getTypeSpelling(first));
        parameter.conversion = isArrayType(first) ? concat("reinterpret_cast<std::add_pointer_t<", target, ">>")
                               : isPlain && first.kind == held.kind ? ""
                                                                    : concat("reinterpret_cast<", target, "*>");
        parameter.conversion.insert(0, whole.kind == CXType_LValueReference ? "*" : "");
    } else if (isCpp && type.kind == CXType_Enum) {
        parameter.conversion = concat("static_cast<", taken(clang_getTypeSpelling(type)), ">");
    }
    parameter.type = number.value_or(ElementType::U8);
    if (clang_isInvalidDeclaration(cursor) != 0) {
        parameter.obstacle = "has a type that is not declared; add the folder of its header to include_paths, and give "
                             "its type";
    } else if (type.kind == CXType_Unexposed && written.find('&') == std::string::npos) {
        parameter.type = ElementType::F32;
        parameter.guess = "its type is the template's to deduce, so f32 is a guess";
    } else if (type.kind == CXType_Void) {
        parameter.guess = "it points to void, so u8 is a guess";
    } else if (!number || holdsPointers(type)) {
        parameter.obstacle = concat("is '", written,
                                    "', but only numbers and pointers to numbers can be passed; add a function that "
                                    "takes those and calls this one, and make that the entry");
    }
    return parameter;
}

void gatherFunctions(CXCursor parent, const std::string& scope, bool isCpp, std::vector<Function>& functions) {
    for (const CXCursor cursor : childrenOf(parent)) {
        if (!isUsers(cursor)) {
            continue;
        }
        const std::string name = spellingOf(cursor);
        if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec) {
            const bool opens = cursor.kind == CXCursor_Namespace && clang_Cursor_isAnonymous(cursor) == 0;
            gatherFunctions(cursor, opens ? concat(scope, scope.empty() ? "" : "::", name) : scope, isCpp, functions);
        } else if ((cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate) &&
                   clang_isCursorDefinition(cursor) != 0 && name != "main" && !name.starts_with("operator")) {
            Function& function = functions.emplace_back(Function{cursor, name, scope});
            for (const CXCursor child : childrenOf(cursor)) {
                if (child.kind == CXCursor_ParmDecl) {
                    function.parameters.push_back(parameterAt(child, function.parameters.size(), isCpp));
                }
            }
        }
    }
}

struct Reach {
    std::set<std::string> callees;
    int loops = 0;
};

Reach reachOf(CXCursor function) {
    Reach reach;
    clang_visitChildren(
        function,
        [](CXCursor cursor, CXCursor, CXClientData data) {
            auto& found = *static_cast<Reach*>(data);
            found.loops += cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ? 1 : 0;
            if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_OverloadedDeclRef) {
                found.callees.insert(spellingOf(cursor));
            }
            return CXChildVisit_Recurse;
        },
        &reach);
    return reach;
}

bool soundsLikeReference(const Function& function) {
    return isNamed(function.name, "(^|_)(ref|reference|naive|golden|gold|baseline|simple|plain)(_|$)");
}

/// The entry is what has results, is called by no other kernel, and holds or calls the most loops.
std::vector<int> meritsOf(const std::vector<Function>& functions, const std::string& stem) {
    const std::vector<Reach> reaches = transformed(functions, [](const Function& one) { return reachOf(one.cursor); });
    return transformed(functions, [&](const Function& function) {
        const Reach& own = reaches[&function - functions.data()];
        int loops = own.loops;
        bool isCalled = false;
        for (std::size_t other = 0; other < functions.size(); ++other) {
            if (&functions[other] != &function) {
                loops += own.callees.contains(functions[other].name) ? reaches[other].loops : 0;
                isCalled |= reaches[other].callees.contains(function.name) && hasResult(functions[other]) &&
                            isCallable(functions[other]);
            }
        }
        const bool isAside = soundsLikeReference(function) ||
                             isNamed(function.name, "(^|_)(init|setup|check|verify|test|print|dump|bench|alloc|free)");
        return (std::ranges::any_of(function.parameters, &Parameter::isBuffer) ? 1000 : 0) + (isCalled ? 0 : 400) +
               (isAside ? 0 : 200) +
               (clang_Location_isFromMainFile(clang_getCursorLocation(function.cursor)) != 0 ? 100 : 0) +
               (clang_getCursorLinkage(function.cursor) == CXLinkage_External ? 50 : 0) +
               (hasResult(function) ? 50 : 0) + (isCallable(function) ? 50 : 0) +
               (function.name.find(stem) != std::string::npos ? 5 : 0) + std::min(loops, 40);
    });
}

} // namespace

bool isCallable(const Function& function) {
    return std::ranges::all_of(function.parameters, &std::string::empty, &Parameter::obstacle);
}

bool hasResult(const Function& function) {
    return std::ranges::any_of(function.parameters, [](const Parameter& one) { return one.isBuffer && !one.isConst; });
}

bool isArrayType(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray || type.kind == CXType_DependentSizedArray;
}

CXType elementsOf(CXType type) {
    return plainType(isArrayType(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type));
}

std::optional<ElementType> numberTypeOf(CXType type) {
    if (type.kind == CXType_Float || type.kind == CXType_Double) {
        return type.kind == CXType_Float ? ElementType::F32 : ElementType::F64;
    }
    const bool isUnsigned = type.kind >= CXType_Bool && type.kind <= CXType_ULongLong;
    if (!isUnsigned && type.kind != CXType_Enum && (type.kind < CXType_Char_S || type.kind > CXType_LongLong)) {
        return std::nullopt;
    }
    const auto bytes = static_cast<unsigned>(std::clamp<std::int64_t>(bytesOfType(type), 1, 8));
    return static_cast<ElementType>(static_cast<int>(isUnsigned ? ElementType::U8 : ElementType::I8) +
                                    std::countr_zero(bytes));
}

Entries entriesOf(const Unit& unit, const ProposalRequest& request) {
    std::vector<Function> functions;
    gatherFunctions(unit.root(), "", unit.isCpp(), functions);
    if (gpuApiOf(request.source)) {
        std::erase_if(functions, [](const Function& one) { return !isGpuKernel(one.cursor); });
    }
    if (functions.empty()) {
        const std::vector<SourceError> errors = unit.errors();
        throw InputError("no_entry",
                         concat(request.source.filename(), " defines no function that could be tuned",
                                errors.empty()
                                    ? "; choose the file that holds the kernel, as a function outside any class."
                                    : concat("; first correct ", errors[0].place, ": ", errors[0].message, ".")));
    }
    const std::vector<int> merits = meritsOf(functions, pathText(request.source.stem()));
    const auto isWanted = [&](const Function& one) {
        return request.entry == one.name || request.entry == concat(one.scope, "::", one.name);
    };
    const auto chosen = request.entry.empty() ? functions.begin() + (std::ranges::max_element(merits) - merits.begin())
                                              : std::ranges::find_if(functions, isWanted);
    if (chosen == functions.end()) {
        throw InputError("no_entry", concat(request.source.filename(), " defines no function '", request.entry,
                                            "'; choose one of ", join(functions, ", ", &Function::name), "."));
    }
    Entries entries{*chosen};
    const auto isAlike = [](const Parameter& one, const Parameter& other) {
        return one.type == other.type && one.isBuffer == other.isBuffer && one.isConst == other.isConst;
    };
    for (const Function& function : functions) {
        if (function.name == chosen->name || !hasResult(function) || !isCallable(function)) {
            continue;
        }
        entries.others.push_back(function.name);
        if (soundsLikeReference(function) && function.scope == chosen->scope &&
            std::ranges::equal(function.parameters, chosen->parameters, isAlike)) {
            entries.reference = function.name;
        }
    }
    return entries;
}

} // namespace tw::proposal
