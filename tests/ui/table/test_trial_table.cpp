// The trial table's columns, its order and the filter, in the window and on the command line.
// With TUNEWRIGHT_SCREENSHOTS set to a folder, it leaves pictures there.
#include "tests/end_to_end/cli.h"
#include "tests/ui/table/table_samples.h"
#include "tests/ui/window_driver.h"
#include "ui/models/trial_model.h"
#include "ui/panels/trial_panel.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QSignalSpy>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

class TrialTableTest : public WindowDriver {
    Q_OBJECT

    QTableView* table() const { return shown<QTableView>("trials"); }
    QString titleOf(int column) const { return table()->model()->headerData(column, Qt::Horizontal).toString(); }
    std::filesystem::path file() const { return enginePath(folder_.filePath(QTest::currentTestFunction()) + ".tw"); }

    QString titles() const {
        QStringList visible;
        for (int column = 0; column < table()->model()->columnCount(); ++column) {
            if (!table()->isColumnHidden(column)) {
                visible << titleOf(column);
            }
        }
        return visible.join(' ');
    }

    int column(const QString& title) const {
        int found = table()->model()->columnCount() - 1;
        while (found >= 0 && titleOf(found) != title) {
            --found;
        }
        return found;
    }

    QString cells(const QString& title, int role = Qt::DisplayRole) const {
        QStringList texts;
        for (int row = 0; row < rowsOf("trials"); ++row) {
            texts << table()->model()->index(row, column(title)).data(role).toString();
        }
        return texts.join('|');
    }

    void open(int rows) {
        window_->openFile(qtPath(file()));
        AWAIT(rowsOf("trials") == rows);
    }

    static QString idsWhere(const Cli& cli, const QString& filter) {
        QProcess process;
        cli.start(process, {"trials", "--study", "a.tw", "--where", filter, "--json"});
        const Result result = Cli::finish(process);
        if (result.status != 0) {
            return QString("%1 %2: %3")
                .arg(result.status)
                .arg(result.errorCode(), result.json()["error"]["message"].toString());
        }
        QStringList ids;
        for (const QJsonValue row : result.rows()) {
            ids << QString::number(row["id"].toInt());
        }
        return ids.join(' ');
    }

    static QString metricsOf(const std::string& log) {
        const Cli cli;
        writeFile(cli.folder / "log.json", log);
        cli("import log.json --study a.tw");
        QStringList rows;
        for (const QJsonValue row : cli("trials --study a.tw --json").rows()) {
            rows << QJsonDocument(row["metrics"].toObject()).toJson(QJsonDocument::Compact);
        }
        return rows.join(' ').remove('"');
    }

private slots:
    void eachKnobHasAColumnThatSorts() {
        const TableStudy study(file());
        open(5);
        QCOMPARE(titles(), "Trial Status GFLOPS Time TILE_N ORDER Message");
        QCOMPARE(cells("TILE_N"), "4|32|48|128|16");
        QCOMPARE(cells("ORDER", boldRole), "true|false|true|true|false");
        QCOMPARE(cells("Status"), "Same as 4|OK|Crash|Best|Baseline");
        QCOMPARE(cells("Message"), QString("Not timed: the same code as trial 4||%1||").arg(longFailure));
        QVERIFY(table()->columnWidth(column("Message")) > table()->fontMetrics().horizontalAdvance(longFailure) + 14);

        table()->sortByColumn(column("ORDER"), Qt::AscendingOrder);
        QCOMPARE(cells("ORDER"), "Col|row2|row2|row10|row10");
        clickRow("trials", 0);
        for (int step = 0; step < 4; ++step) {
            QTest::keyClick(table(), Qt::Key_Right);
        }
        QTest::keyClick(table(), Qt::Key_Space);
        QCOMPARE(cells("TILE_N"), "4|16|32|48|128");
        QTest::keyClick(table(), Qt::Key_Space);
        QCOMPARE(cells("TILE_N"), "128|48|32|16|4");
        QCOMPARE(window_->controller()->selection()->trialId(), 3);
        photograph("knobs");
    }

    void columnsFollowTheTaskAndNewKnobs() {
        TableStudy study(file(), true);
        open(6);
        QCOMPARE(titles(), "Trial Task Status GFLOPS Time TILE_N ORDER UNROLL Message");
        table()->sortByColumn(column("TILE_N"), Qt::DescendingOrder);
        QCOMPARE(cells("TILE_N"), "128|48|32|16|4|");
        window_->controller()->selection()->selectTask(0);
        QCOMPARE(titles(), "Trial Status GFLOPS Time TILE_N ORDER Message");

        clickRow("trials", 2);
        enter("words", "PACK == 1 or TILE_N == 32");
        QVERIFY(shown("filterProblem"));
        study.add(Trial{.config = {{"TILE_N", std::int64_t{64}}, {"PACK", std::int64_t{1}}}, .seconds = 1e-4});
        AWAIT(rowsOf("trials") == 1 && !shown("filterProblem"));
        QCOMPARE(cells("PACK"), "1");

        enter("words", " ");
        clickRow("trials", 3);
        study.add(Trial{.config = {{"TILE_N", 40.5}, {"LATE", std::string("x")}}, .seconds = 1e-4});
        AWAIT(rowsOf("trials") == 7);
        QCOMPARE(cells("TILE_N"), "128|64|48|40.5|32|16|4");
        QCOMPARE(table()->selectionModel()->selectedRows().value(0).data().toInt(), 4);

        const std::filesystem::path other = enginePath(folder_.filePath("other.tw"));
        const TableStudy second(other);
        window_->openFile(qtPath(other));
        AWAIT(rowsOf("trials") == 5);
        QCOMPARE(titles(), "Trial Status GFLOPS Time TILE_N ORDER Message");
        QCOMPARE(cells("Trial"), "5|4|3|2|1");
        QCOMPARE(table()->horizontalHeader()->sortIndicatorSection(), 0);
    }

    void aBadFilterSaysSoAndMovesNothing() {
        const TableStudy study(file());
        open(5);
        enter("words", "TILE_N >= 32");
        QCOMPARE(cells("Trial"), "4|3|2");
        const auto places = [this] {
            QCoreApplication::processEvents();
            return QList{shown("words")->geometry(), shown("status")->geometry(), table()->geometry()};
        };
        const QList<QRect> before = places();
        for (const auto& [text, reason] :
             {std::pair("TILE_N >= 32 and", "it ends"), std::pair("ORDER > 3", "needs a number"),
              std::pair("TILE_M >= 32", "the nearest name is 'TILE_N'")}) {
            enter("words", text);
            QVERIFY2(textOf("filterProblem").contains(reason), qPrintable(textOf("filterProblem")));
            QCOMPARE(cells("Trial"), "4|3|2");
            QCOMPARE(places(), before);
        }
        photograph("problem");

        QTest::keyClick(shown("status"), Qt::Key_Down);
        QCOMPARE(cells("Trial"), "4|2");
        QCOMPARE(textOf("words"), "TILE_M >= 32");
        QVERIFY(shown("filterProblem"));
        choose("clearFilter");
        QVERIFY(textOf("words").isEmpty() && !shown("filterProblem"));
        QCOMPARE(rowsOf("trials"), 5);
        QCOMPARE(unnamedControls(), QStringList());
    }

    void theCommandLineHasTheSameFilter() {
        const Cli cli;
        {
            const TableStudy study(cli.folder / "a.tw", true);
        }
        const QList<std::pair<QString, QString>> kept{{"TILE_N >= 32 and status == 'ok'", "2 4"},
                                                      {"not TILE_N == 16", "2 3 4 5"},
                                                      {"UNROLL == 4 or TILE_N == 4", ""},
                                                      {"seconds < 15e-6 or status != 'ok'", "2 3"},
                                                      {"gflops > 45 and not baseline", "2 4 5"},
                                                      {"ORDER in ['Col', 'TILE_N'] or id == 1", "1 3"},
                                                      {"'past the end' in message", "3"},
                                                      {"64 % (TILE_N - 16) == 0", "3 4"},
                                                      {"same_as == 4", "5"},
                                                      {"tile_n=4", "5"},
                                                      {"ROW1, TILE_N=128", "2"},
                                                      {"in the call", "3"}};
        for (const auto& [filter, ids] : kept) {
            QCOMPARE(filter + ": " + idsWhere(cli, filter), filter + ": " + ids);
        }
        const QList<std::pair<QString, QString>> refused{{"TILE_N = 32", "write '=='"},
                                                         {"TILE_N=32 and ORDER=Col", "write '=='"},
                                                         {"index > 0", "'index' is unknown"},
                                                         {"status in ['ok', 'Crash']", "'Crash' is no status"},
                                                         {"id in range(90000)", "too many steps"}};
        for (const auto& [filter, reason] : refused) {
            const QString answer = idsWhere(cli, filter);
            QVERIFY2(answer.startsWith("2 bad_filter") && answer.contains(reason), qPrintable(answer));
        }
        const QString text = cli("trials --study a.tw --status ok --where TILE_N>32").out;
        QVERIFY2(text.contains("TILE_N=128") && text.count("TILE_N") == 1, qPrintable(text));
    }

    void aLogsMetricsHaveColumns() {
        const Cli cli;
        writeFile(cli.folder / "cache.json", cacheWithMetrics());
        VERIFY_STATUS(cli("import cache.json --study a.tw"), 0);
        QCOMPARE(idsWhere(cli, "GFLOP/s > 100 and GFLOP_s < 500 or compile_time == 7"), "3 4");
        window_->openFile(qtPath(cli.folder / "a.tw"));
        AWAIT(rowsOf("trials") == 4);
        QCOMPARE(titles(), "Trial Status Time block GFLOP/s energy benchmark_time <b>\"é\" compile_time Message");
        table()->sortByColumn(column("GFLOP/s"), Qt::AscendingOrder);
        QCOMPARE(cells("GFLOP/s"), "90.5|200|1,000|");
        photograph("metrics");
        enter("words", "energy <= 0.25");
        QCOMPARE(cells("block"), "32|64");
        window_.reset();
        QThreadPool::globalInstance()->waitForDone();
    }

    void t4AndKttKeepTheirMetrics() {
        QCOMPARE(metricsOf(t4WithMetrics()), "{compilation_time:5,power:70} {compilation_time:6,power:80}");
        QCOMPARE(metricsOf(kttWithMetrics()),
                 "{RegistersCount:40,TotalOverhead:2,l2.hits:0.5} {f.Duration:4,g.Duration:2}");
    }

    void manyTrialsAreSortedAndFilteredInTheBackground() {
        // A tester reads every row after every change.
        testsModels_ = false;
        ManyTrials many;
        TrialPanel panel(&many.data, &many.selection);
        panel.resize(500, 300);
        panel.show();
        QTableView* view = panel.table();
        const auto* model = static_cast<TrialModel*>(view->model());
        const auto settled = [&] { return !many.selection.isBusy() && !model->isBusy(); };
        many.reset();
        many.add(Selection::mostAtOnce + 2000);
        AWAIT(settled());
        many.selection.selectTrial(4);

        const QSignalSpy changes(&many.selection, &Selection::filterChanged);
        many.selection.setFilter({.condition = "tile == 7"});
        many.selection.setFilter({.condition = "tile > 0"});
        many.selection.setFilter({.condition = "tile > 0 and"});
        view->sortByColumn(TrialModel::FirstField + 1, Qt::DescendingOrder);
        view->sortByColumn(TrialModel::FirstField, Qt::AscendingOrder);
        QVERIFY(many.selection.isBusy() && model->isBusy() && changes.isEmpty());
        QCOMPARE(model->trialAt(0), many.count - 1);
        // So many outgrow the room of the lists that the other threads are reading.
        many.add(Selection::mostAtOnce + 4000);
        AWAIT(settled());
        QCOMPARE(changes.size(), 1);
        const auto isInOrder = [&] {
            const auto keyAt = [&](int row) { return std::pair((model->trialAt(row) + 1) % 100, model->trialAt(row)); };
            for (int row = 1; row < model->rowCount(); ++row) {
                if (keyAt(row - 1) >= keyAt(row)) {
                    return false;
                }
            }
            return keyAt(0).first == 1 && model->rowCount() == many.count / 100 * 99;
        };
        QVERIFY(isInOrder());

        QCOMPARE(Selection::idsUnder(many.selection.filter(), many.tasks[0], many.data.packed()),
                 many.selection.filteredIds());
        QVERIFY(Selection::idsUnder({.condition = "other > 0"}, many.tasks[0], many.data.packed()).empty());

        view->verticalScrollBar()->setValue(20'000);
        const int top = model->trialAt(view->rowAt(0));
        for (const std::size_t arrivals : {100U, 3000U}) {
            many.add(arrivals);
            AWAIT(settled());
            QVERIFY(isInOrder());
            QCOMPARE(model->trialAt(view->rowAt(0)), top);
            QCOMPARE(view->selectionModel()->selectedRows().value(0).data().toInt(), 5);
        }

        many.selection.setFilter({.condition = "order > 1"});
        AWAIT(settled());
        QCOMPARE(many.selection.filter().condition, "tile > 0");
        QVERIFY(panel.findChild<QLabel*>("filterProblem")->isVisible());

        many.selection.setFilter({.words = {"tile=5"}});
        view->sortByColumn(TrialModel::Time, Qt::AscendingOrder);
        many.reset();
        many.add(3);
        QThreadPool::globalInstance()->waitForDone();
        QCoreApplication::processEvents();
        QVERIFY(settled());
        QCOMPARE(model->rowCount(), 3);
    }
};

QTEST_MAIN(TrialTableTest)
#include "test_trial_table.moc"
