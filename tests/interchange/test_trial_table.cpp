#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/output_file.h"
#include "engine/interchange/trial_table.h"
#include "engine/study/study_writer.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <QTest>

#include <algorithm>
#include <locale>

using namespace tw;

namespace {

TrialRow success() {
    return {{.id = 7,
             .task = "dense_a",
             .threads = 2,
             .baseline = true,
             .config = {{"tile", std::int64_t{-4}}, {"scale", 0.5}, {"order", "mn"}},
             .seconds = 0.001,
             .module = "/m/7.so"},
            2'500'000};
}

TrialRow failure(const std::string& message) {
    return {{.id = 8, .task = "blur", .outcome = {Status::Crash, Phase::Check, message}}, std::nullopt};
}

QJsonObject firstObject(const std::string& json) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(json)).array().at(0).toObject();
}

std::string csvOf(const std::vector<TrialRow>& rows) {
    std::string csv;
    writeCsv([&](const auto& visit) { std::ranges::for_each(rows, visit); },
             [&](std::string_view piece) { csv += piece; });
    return csv;
}

std::string messageField(const std::string& message) {
    const std::string csv = csvOf(std::vector{failure(message)});
    const std::size_t start = csv.find("crash,,,,") + 9;
    return csv.substr(start, csv.size() - start - 2);
}

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : "unreadable";
}

struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\1"; }
};

} // namespace

class TestTrialTable : public QObject {
    Q_OBJECT

private slots:
    void jsonHasTheDocumentedFields() {
        const QJsonObject expected{{"id", 7},
                                   {"task", "dense_a"},
                                   {"device", "local"},
                                   {"threads", 2},
                                   {"baseline", true},
                                   {"config", QJsonObject{{"tile", -4}, {"scale", 0.5}, {"order", "mn"}}},
                                   {"status", "ok"},
                                   {"seconds", 0.001},
                                   {"score", 0.001},
                                   {"unit", "s"},
                                   {"gflops", 2.5},
                                   {"module", "/m/7.so"},
                                   {"message", QJsonValue::Null}};
        QCOMPARE(firstObject(jsonOf(std::vector{success(), failure("x")})), expected);
        QCOMPARE(jsonOf(std::vector<TrialRow>{}), "[]\n");
    }

    void whatDoesNotExistIsNull() {
        const QJsonObject row = firstObject(jsonOf(std::vector{failure("It crashed.")}));
        QVERIFY(row["seconds"].isNull() && row["gflops"].isNull() && row["module"].isNull());
        QVERIFY(row["config"].isObject());
        QCOMPARE(row["message"], "It crashed.");

        TrialRow endless = success();
        endless.trial.seconds = std::numeric_limits<double>::infinity();
        QVERIFY(firstObject(jsonOf(std::vector{endless}))["seconds"].isNull());
    }

    void bestRowsAddTheVerdict() {
        const std::vector<BestRow> rows{{success(), "dense:m=1,n=2,k=3", 1.25, std::nullopt, "unverified"}};
        const QJsonObject row = firstObject(jsonOf(rows));
        QCOMPARE(row["id"], 7);
        QCOMPARE(row["speedup"], 1.25);
        QVERIFY(row["speedup_error"].isNull());
        QVERIFY(csvOf(rows).ends_with(",\"dense:m=1,n=2,k=3\",1.25,,unverified,-4,0.5,mn\r\n"));
    }

    void csvHasAColumnForEveryKnob() {
        TrialRow other = failure("no");
        other.trial.config = {{"a,b", "=1+1"}, {"tile", std::int64_t{8}}};
        const std::string fields = "id,task,device,threads,baseline,status,seconds,gflops,module,message";
        QCOMPARE(csvOf(std::vector{success(), other}), fields +
                                                           ",config.tile,config.scale,config.order,\"config.a,b\"\r\n"
                                                           "7,dense_a,local,2,true,ok,0.001,2.5,/m/7.so,,-4,0.5,mn,\r\n"
                                                           "8,blur,local,1,false,crash,,,,no,8,,,'=1+1\r\n");
        QCOMPARE(csvOf(std::vector<TrialRow>{}), fields + "\r\n");
    }

    void textStaysTextInASpreadsheet() {
        for (const std::string formula : {"=1+1", "+1", "-1+A1", "@SUM(A1)", " =1"}) {
            QCOMPARE(messageField(formula), "'" + formula);
        }
        QCOMPARE(messageField("\t=1"), "\"'\t=1\"");
        QCOMPARE(messageField("a;=1"), "\"a;=1\"");
        QCOMPARE(messageField("say \"hi\",\nthen go"), "\"say \"\"hi\"\",\nthen go\"");
        QCOMPARE(messageField("null"), "null");
    }

    void bytesThatAreNotUtf8BecomeReplacementCharacters() {
        const std::string broken = "\xe6\xa0\xb8 \xff z\xc3", mended = "\xe6\xa0\xb8 \xef\xbf\xbd z\xef\xbf\xbd";
        QCOMPARE(firstObject(jsonOf(std::vector{failure(broken)}))["message"].toString().toStdString(), mended);
        QCOMPARE(messageField(broken), mended);
    }

    void theLocaleChangesNothing() {
        const std::vector rows{success()};
        const std::string before = jsonOf(rows) + csvOf(rows);
        const std::locale old = std::locale::global(std::locale(std::locale(), new DecimalComma));
        const auto restore = qScopeGuard([&old] { std::locale::global(old); });
        QCOMPARE(jsonOf(rows) + csvOf(rows), before);
    }

    void anOutputFileIsReplacedWhole() {
        const QTemporaryDir folder;
        const QString file = folder.filePath("new \xc3\xa9/trials.csv");
        writeOutputFile(pathFromText(file.toStdString()), "a long first version\r\n");
        writeOutputFile(pathFromText(file.toStdString()), "second\r\n");
        QCOMPARE(contentsOf(file), "second\r\n");
        QCOMPARE(QFileInfo(file).dir().entryList(QDir::Files | QDir::Hidden), QStringList{"trials.csv"});
        QVERIFY_THROWS_EXCEPTION(InputError, writeOutputFile(pathFromText(file.toStdString()) / "below", "x"));
        QVERIFY_THROWS_EXCEPTION(InputError, writeOutputFile(pathFromText(folder.path().toStdString()), "x"));
        QCOMPARE(contentsOf(file), "second\r\n");
    }

    void aStudyIsNeverOverwritten() {
        const QTemporaryDir folder;
        const StudyWriter study(pathFromText(folder.filePath("a.tw").toStdString()));
        QVERIFY_THROWS_EXCEPTION(InputError, writeOutputFile(study.path(), "[]"));
        QVERIFY(Study::isStudy(study.path()));
    }
};

QTEST_GUILESS_MAIN(TestTrialTable)
#include "test_trial_table.moc"
