#include "engine/base/text.h"
#include "engine/workloads/source/expression.h"

#include <QTest>

using namespace tw;
using namespace tw::python;

namespace {

/// As Python's repr, but with 1 and 0 for True and False.
std::string reprOf(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return concat(*integer);
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return concat(*real, concat(*real).find_first_of(".e") == std::string::npos ? ".0" : "");
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return concat("'", *text, "'");
    }
    std::vector<std::string> items;
    for (const Value& item : listOf(value)) {
        items.push_back(reprOf(item));
    }
    return concat("[", join(items, ", "), "]");
}

QString outcomeOf(const std::string& text) {
    const List values = {std::int64_t{32}, std::int64_t{0}, std::string("row")};
    try {
        const Expression expression(text, {"TILE", "ZERO", "ORDER"});
        return reprOf(expression.evaluate([&](std::size_t at) -> const Value& { return values[at]; })).c_str();
    } catch (const ExpressionError& error) {
        return error.what();
    }
}

void addRows(std::initializer_list<std::pair<const char*, const char*>> rows) {
    QTest::addColumn<QString>("expected");
    for (const auto& row : rows) {
        QTest::newRow(row.first) << row.second;
    }
}

} // namespace

class ExpressionTest : public QObject {
    Q_OBJECT

private slots:
    void meansWhatPythonMeans_data() {
        addRows({{"7 / 2", "3.5"},
                 {"8 / 2", "4.0"},
                 {"-7 // 2", "-4"},
                 {"7 // -2", "-4"},
                 {"-7 % 3", "2"},
                 {"7 % -3", "-2"},
                 {"-7.5 // 2", "-4.0"},
                 {"TILE % (64 / 128)", "0.0"},
                 {"-2 ** 2", "-4"},
                 {"2 ** 3 ** 2", "512"},
                 {"2 ** -1", "0.5"},
                 {"3 ** 39", "4052555153018976267"},
                 {"2 ** 64 > 2 ** 62", "1"},
                 {"10 - 3 - 2", "5"},
                 {"1 + 2 << 2", "12"},
                 {"TILE & (TILE - 1) == 0", "1"},
                 {"~5 | 1 ^ 3", "-6"},
                 {"0x10 + 1_000 + 1e-1", "1016.1"},
                 {"3 > 2 > 1", "1"},
                 {"8 <= TILE * 2 <= 32", "0"},
                 {"1 == 1.0", "1"},
                 {"not TILE == 16", "1"},
                 {"ZERO or TILE", "32"},
                 {"ZERO and 1 / ZERO", "0"},
                 {"True or False and False", "1"},
                 {"1 if ZERO else 2 if TILE else 3", "2"},
                 {"ORDER == \"row\" and ORDER != 1", "1"},
                 {"TILE in (16, 32) and ORDER not in ['col']", "1"},
                 {"(1,)", "[1]"},
                 {"[1] + list(range(8, 0, -4))", "[1, 8, 4]"},
                 {"[2**i for i in range(5) if i % 2 == 0]", "[1, 4, 16]"},
                 {"[TILE * j for TILE in [1, 2] for j in range(1, TILE + 1)]", "[1, 2, 4]"},
                 {"all(TILE % n == 0 for n in [2, 4])", "1"},
                 {"max(1, TILE, 2) + min([5, 4]) + abs(-1) + int(-2.7) + len([0]) + round(2.5)", "38"},
                 {"[1, 2, 3][-1]", "3"}});
    }

    void meansWhatPythonMeans() { QTEST(outcomeOf(QTest::currentDataTag()), "expected"); }

    void namesTheMistake_data() {
        addRows({{"TIEL > 1", "'TIEL' is unknown (the nearest name is 'TILE')"},
                 {"mx(1, 2)", "the nearest is 'max'"},
                 {"__import__('os')", "is not a function"},
                 {"TILE > 1 && ZERO", "write 'and' for '&&'"},
                 {"TILE = 1", "write '==' for '='"},
                 {"(TILE", "it ends where ')' should follow"},
                 {"TILE >", "a value should follow"},
                 {"TILE 2", "an operator should follow"},
                 {"'row", "not closed"},
                 {"1.2.3", "not a number"},
                 {"ORDER < 1", "the text 'row' where it needs a number"},
                 {"TILE % ZERO", "divides by zero"},
                 {"[1][1]", "item 1 of a list of 1"},
                 {"range(10**12)", "more than 100000"},
                 {"[0 for i in range(9999) for j in range(9999) if 0]", "more than 100000"}});
    }

    void namesTheMistake() {
        QFETCH(QString, expected);
        const QString outcome = outcomeOf(QTest::currentDataTag());
        QVERIFY2(outcome.contains(expected), qPrintable(outcome));
    }

    void refusesNestingThatWouldOverflowTheStack() {
        for (const char* piece : {"(", "[", "-", "not ", "1+", "2**", "1 if 1 else "}) {
            QCOMPARE(outcomeOf(QString(piece).repeated(50000).toStdString() + "1"), "it is nested too deeply");
        }
    }
};

QTEST_APPLESS_MAIN(ExpressionTest)
#include "test_expressions.moc"
