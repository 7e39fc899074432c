#include "engine/workloads/proposal/code.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>

namespace tw::proposal {
namespace {

using NodeKind = Node::Kind;

Node nodeOf(NodeKind kind, std::vector<Node> parts = {}) {
    return {.kind = kind, .parts = std::move(parts)};
}

Node constantNode(double value) {
    return {.kind = NodeKind::Constant, .number = value};
}

bool isPointerLike(CXType type) {
    return type.kind == CXType_Pointer || isArrayType(type);
}

bool isReference(CXType type) {
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

std::vector<CXCursor> expressionsIn(CXCursor cursor) {
    std::vector<CXCursor> children = childrenOf(cursor);
    std::erase_if(children, [](CXCursor child) { return clang_isExpression(child.kind) == 0; });
    return children;
}

int positionIn(std::vector<CXCursor>& known, CXCursor cursor) {
    const auto found = std::ranges::find_if(known, [&](CXCursor one) { return clang_equalCursors(one, cursor) != 0; });
    return static_cast<int>(found - known.begin());
}

void gatherDeclared(const Node& node, std::vector<int>& found) {
    if (node.kind == NodeKind::Declare) {
        found.push_back(node.slot);
    }
    for (const Node& part : node.parts) {
        gatherDeclared(part, found);
    }
}

class Lowering {
public:
    Code code;

    int routineOf(CXCursor function) {
        const int position = positionIn(functions_, function);
        if (position == std::ssize(functions_)) {
            functions_.push_back(function);
            Routine& routine = code.routines.emplace_back();
            for (const CXCursor child : childrenOf(function)) {
                if (child.kind == CXCursor_ParmDecl) {
                    routine.parameters.push_back(slotOf(child));
                    routine.byReference.push_back(isReference(typeOf(child)));
                } else if (child.kind == CXCursor_CompoundStmt) {
                    routine.body = lowered(child);
                }
            }
            routine.variables = routine.parameters;
            gatherDeclared(routine.body, routine.variables);
        }
        return position;
    }

private:
    static bool isAggregate(CXCursor variable) {
        const CXType type = typeOf(variable);
        return variable.kind != CXCursor_ParmDecl && (isArrayType(type) || type.kind == CXType_Record);
    }

    int slotOf(CXCursor variable) {
        const int slot = positionIn(variables_, variable);
        if (slot == std::ssize(variables_)) {
            variables_.push_back(variable);
            code.isSummary.push_back(isAggregate(variable));
            if (variable.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(variable) == 1) {
                Node table = declared(variable);
                code.globals.parts.push_back(std::move(table));
            }
        }
        return slot;
    }

    /// A template's parameter counts as a float.
    static double sizeOfType(CXType type) {
        while (type.kind == CXType_VariableArray) {
            type = elementsOf(type);
        }
        const std::int64_t bytes = bytesOfType(type);
        return bytes > 0 ? static_cast<double>(bytes) : type.kind == CXType_Void ? 1 : 4;
    }

    /// The lengths of a variable-length array, such as the row of `float a[n][m]`, are only in its declaration.
    std::vector<Node> lengthsBehind(CXCursor pointer) {
        std::size_t count = 0;
        for (CXType type = elementsOf(typeOf(pointer)); type.kind == CXType_VariableArray; type = elementsOf(type)) {
            ++count;
        }
        while (count > 0 && pointer.kind != CXCursor_DeclRefExpr && !expressionsIn(pointer).empty()) {
            pointer = expressionsIn(pointer).front();
        }
        // libclang visits the innermost length first.
        std::vector<CXCursor> lengths =
            count > 0 ? expressionsIn(clang_getCursorReferenced(pointer)) : std::vector<CXCursor>();
        lengths.resize(std::min(count, lengths.size()));
        return all(lengths);
    }

    std::vector<Node> all(const std::vector<CXCursor>& cursors) {
        return transformed(cursors, [this](CXCursor cursor) { return lowered(cursor); });
    }

    Node declared(CXCursor variable) {
        Node node{.kind = NodeKind::Declare, .slot = slotOf(variable)};
        if (const CXCursor value = clang_Cursor_getVarDeclInitializer(variable); clang_Cursor_isNull(value) == 0) {
            node.parts = {isReference(typeOf(variable)) ? nodeOf(NodeKind::AddressOf, {lowered(value)})
                                                        : lowered(value)};
        }
        return node;
    }

    Node binary(NodeKind kind, CXBinaryOperatorKind operation, CXCursor left, Node right) {
        Node node = nodeOf(kind, {lowered(left), std::move(right)});
        node.operation = operation;
        if (isPointerLike(typeOf(left))) {
            node.number = node.parts[0].pointeeBytes;
            node.lengths = lengthsBehind(left);
        }
        return node;
    }

    /// An array that is used gives its address.
    static Node decayed(Node place, CXType type) {
        return isArrayType(type) ? nodeOf(NodeKind::AddressOf, {std::move(place)}) : std::move(place);
    }

    Node named(CXCursor cursor) {
        const CXCursor variable = clang_getCursorReferenced(cursor);
        if (variable.kind != CXCursor_VarDecl && variable.kind != CXCursor_ParmDecl) {
            return nodeOf(NodeKind::Opaque);
        }
        Node node{.kind = NodeKind::Variable, .slot = slotOf(variable)};
        return isReference(typeOf(variable)) ? decayed(nodeOf(NodeKind::Pointee, {node}), typeOf(cursor))
               : isAggregate(variable)       ? decayed(node, typeOf(cursor))
                                             : node;
    }

    Node member(CXCursor cursor, const std::vector<CXCursor>& parts) {
        const CXCursor field = clang_getCursorReferenced(cursor);
        if (field.kind != CXCursor_FieldDecl) {
            return nodeOf(NodeKind::Opaque);
        }
        Node owner = parts.empty() ? nodeOf(NodeKind::Opaque) : lowered(parts[0]);
        const bool throughPointer = !parts.empty() && isPointerLike(typeOf(parts[0]));
        return decayed({.kind = NodeKind::Field,
                        .parts = {throughPointer ? nodeOf(NodeKind::Pointee, {owner}) : owner},
                        .number = static_cast<double>(std::max(0LL, clang_Cursor_getOffsetOfField(field))) / 8,
                        .slot = slotOf(field)},
                       typeOf(cursor));
    }

    Node unary(CXCursor cursor, CXCursor operand) {
        const auto with = [&](CXBinaryOperatorKind operation, double left) {
            return Node{
                .kind = NodeKind::Binary, .parts = {constantNode(left), lowered(operand)}, .operation = operation};
        };
        switch (const CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor)) {
        case CXUnaryOperator_PostInc:
        case CXUnaryOperator_PostDec:
        case CXUnaryOperator_PreInc:
        case CXUnaryOperator_PreDec: {
            const bool adds = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc;
            Node node =
                binary(NodeKind::Assign, adds ? CXBinaryOperator_Add : CXBinaryOperator_Sub, operand, constantNode(1));
            node.isPostfix = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec;
            return node;
        }
        case CXUnaryOperator_AddrOf:
            return nodeOf(NodeKind::AddressOf, {lowered(operand)});
        case CXUnaryOperator_Deref:
            return decayed(nodeOf(NodeKind::Pointee, {lowered(operand)}), typeOf(cursor));
        case CXUnaryOperator_Minus:
            return with(CXBinaryOperator_Sub, 0);
        case CXUnaryOperator_Not:
            return constantOf(cursor) ? constantNode(*constantOf(cursor)) : with(CXBinaryOperator_Sub, -1);
        case CXUnaryOperator_LNot:
            return with(CXBinaryOperator_EQ, 0);
        default:
            return lowered(operand);
        }
    }

    Node operation(CXCursor cursor, const std::vector<CXCursor>& parts) {
        const CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
        constexpr std::array plain = {CXBinaryOperator_Mul, CXBinaryOperator_Div, CXBinaryOperator_Rem,
                                      CXBinaryOperator_Add, CXBinaryOperator_Sub, CXBinaryOperator_Shl,
                                      CXBinaryOperator_Shr, CXBinaryOperator_And, CXBinaryOperator_Xor,
                                      CXBinaryOperator_Or};
        if (kind >= CXBinaryOperator_MulAssign && kind <= CXBinaryOperator_OrAssign) {
            return binary(NodeKind::Assign, plain.at(kind - CXBinaryOperator_MulAssign), parts[0], lowered(parts[1]));
        }
        const bool swaps = kind == CXBinaryOperator_Add && isPointerLike(typeOf(parts[1]));
        return binary(kind == CXBinaryOperator_Assign ? NodeKind::Assign : NodeKind::Binary, kind, parts[swaps ? 1 : 0],
                      lowered(parts[swaps ? 0 : 1]));
    }

    Node call(CXCursor cursor, const std::vector<CXCursor>& parts) {
        std::vector<Node> arguments(std::max(0, clang_Cursor_getNumArguments(cursor)));
        for (unsigned index = 0; index < arguments.size(); ++index) {
            arguments[index] = lowered(clang_Cursor_getArgument(cursor, index));
        }
        const CXCursor callee = clang_getCursorDefinition(clang_getCursorReferenced(cursor));
        const bool isFunction = callee.kind == CXCursor_FunctionDecl || callee.kind == CXCursor_CXXMethod;
        if (isFunction && isUsers(callee) && clang_CXXMethod_isDefaulted(callee) == 0) {
            return {.kind = NodeKind::Call, .parts = std::move(arguments), .slot = routineOf(callee)};
        }
        if (!parts.empty() && parts[0].kind == CXCursor_MemberRefExpr && !expressionsIn(parts[0]).empty()) {
            arguments.insert(arguments.begin(), lowered(expressionsIn(parts[0])[0]));
        }
        const std::string name = spellingOf(cursor);
        if (!arguments.empty() && (name == "operator[]" || name == "at")) {
            // An element of a container stands for all of them. Its index is followed for what it reads.
            return nodeOf(NodeKind::Pointee,
                          {Node{.kind = NodeKind::Binary,
                                .parts = {arguments.back(), nodeOf(NodeKind::AddressOf, {arguments[0]})},
                                .operation = CXBinaryOperator_Comma}});
        }
        if (arguments.size() == 1 && (name == "data" || name == "begin" || name == "get")) {
            return nodeOf(NodeKind::AddressOf, std::move(arguments));
        }
        return {.kind = NodeKind::LibraryCall, .parts = std::move(arguments), .name = name};
    }

    /// libclang leaves out the clauses that are empty, so they are told apart by what they do.
    Node forLoop(const std::vector<CXCursor>& children) {
        std::vector<Node> clauses = all(children);
        Node loop = nodeOf(NodeKind::Loop, {constantNode(1), clauses.back(), Node()});
        Node start;
        bool hasCondition = false;
        for (std::size_t at = 0; at + 1 < clauses.size(); ++at) {
            const Node& clause = clauses[at];
            const bool acts = children[at].kind == CXCursor_DeclStmt || clause.kind == NodeKind::Assign ||
                              clause.operation == CXBinaryOperator_Comma;
            if (clauses.size() == 4 ? at == 1 : !acts) {
                loop.parts[0] = clause;
                hasCondition = true;
            } else {
                (at == 0 && !hasCondition ? start : loop.parts[2]) = clause;
            }
        }
        return nodeOf(NodeKind::Block, {start, loop});
    }

    Node statement(CXCursor cursor) {
        std::vector<CXCursor> children = childrenOf(cursor);
        switch (cursor.kind) {
        case CXCursor_IfStmt: {
            // A declaration may come before the condition.
            const auto test = std::ranges::find_if(children, [](CXCursor one) { return clang_isExpression(one.kind); });
            Node block = nodeOf(NodeKind::Block, all({children.begin(), test}));
            block.parts.push_back(nodeOf(NodeKind::If, all({test, children.end()})));
            block.parts.back().parts.resize(3);
            return block;
        }
        case CXCursor_ForStmt:
            return forLoop(children);
        case CXCursor_WhileStmt:
            return nodeOf(NodeKind::Loop, {lowered(children.front()), lowered(children.back()), Node()});
        case CXCursor_DoStmt: {
            const Node leave = nodeOf(NodeKind::If, {lowered(children.back()), Node(), nodeOf(NodeKind::Break)});
            return nodeOf(NodeKind::Loop, {constantNode(1), lowered(children.front()), leave});
        }
        case CXCursor_SwitchStmt:
            return nodeOf(NodeKind::Switch, all(childrenOf(children.back())));
        case CXCursor_BreakStmt:
            return nodeOf(NodeKind::Break);
        case CXCursor_ContinueStmt:
            return nodeOf(NodeKind::Continue);
        case CXCursor_ReturnStmt:
            return nodeOf(NodeKind::Return, all(children));
        default:
            return nodeOf(NodeKind::Block, all(children));
        }
    }

    Node expression(CXCursor cursor) {
        const std::vector<CXCursor> parts = expressionsIn(cursor);
        const bool mayBeConstant = parts.empty() || cursor.kind == CXCursor_UnaryExpr ||
                                   cursor.kind == CXCursor_DeclRefExpr ||
                                   (cursor.kind == CXCursor_CallExpr && clang_Cursor_getNumArguments(cursor) == 0);
        if (const std::optional<double> value = mayBeConstant ? constantOf(cursor) : std::nullopt) {
            return constantNode(*value);
        }
        switch (cursor.kind) {
        case CXCursor_DeclRefExpr:
            return named(cursor);
        case CXCursor_MemberRefExpr:
            return member(cursor, parts);
        case CXCursor_ArraySubscriptExpr:
            return decayed(nodeOf(NodeKind::Pointee, {binary(NodeKind::Binary, CXBinaryOperator_Add, parts.front(),
                                                             lowered(parts.back()))}),
                           typeOf(cursor));
        case CXCursor_UnaryOperator:
            return unary(cursor, parts.at(0));
        case CXCursor_BinaryOperator:
        case CXCursor_CompoundAssignOperator:
            return parts.size() == 2 ? operation(cursor, parts) : nodeOf(NodeKind::Opaque, all(parts));
        case CXCursor_ConditionalOperator:
            return nodeOf(parts.size() == 3 ? NodeKind::Choice : NodeKind::Opaque, all(parts));
        case CXCursor_CallExpr:
            return call(cursor, parts);
        case CXCursor_InitListExpr:
            return nodeOf(NodeKind::List, all(parts));
        case CXCursor_StmtExpr:
            return nodeOf(NodeKind::Opaque, all(childrenOf(cursor)));
        case CXCursor_LambdaExpr:
        case CXCursor_UnaryExpr:
        case CXCursor_CXXNewExpr:
            return nodeOf(NodeKind::Opaque);
        default:
            break;
        }
        const bool isCast = cursor.kind >= CXCursor_CXXStaticCastExpr && cursor.kind <= CXCursor_CXXFunctionalCastExpr;
        if (parts.empty() || (parts.size() > 1 && !isCast && cursor.kind != CXCursor_CStyleCastExpr)) {
            return nodeOf(NodeKind::Opaque, all(parts));
        }
        Node inner = lowered(parts.back());
        const std::optional<ElementType> type = numberTypeOf(typeOf(cursor));
        const bool converts = type && type != inner.type;
        return converts ? nodeOf(NodeKind::Cast, {std::move(inner)}) : inner;
    }

    Node lowered(CXCursor cursor) {
        if (cursor.kind == CXCursor_VarDecl) {
            return declared(cursor);
        }
        if (clang_isExpression(cursor.kind) == 0) {
            return clang_isStatement(cursor.kind) != 0 ? statement(cursor) : Node();
        }
        Node node = expression(cursor);
        const CXType type = typeOf(cursor);
        node.type = numberTypeOf(type);
        node.bytes = node.bytes > 0 ? node.bytes : sizeOfType(type);
        if (isPointerLike(type)) {
            node.pointeeBytes = sizeOfType(elementsOf(type));
            node.pointsToConst = clang_isConstQualifiedType(elementsOf(type)) != 0;
        }
        return node;
    }

    std::vector<CXCursor> functions_;
    std::vector<CXCursor> variables_;
};

} // namespace

Code codeOf(const Function& entry) {
    Lowering lowering;
    lowering.routineOf(entry.cursor);
    return std::move(lowering.code);
}

} // namespace tw::proposal
