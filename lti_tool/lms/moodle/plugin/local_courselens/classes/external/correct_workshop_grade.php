<?php
/**
 * Sets or clears one override in a closed workshop, and passes that one grade to the gradebook.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\external;

use core_external\{external_api, external_function_parameters, external_value};

class correct_workshop_grade extends external_api {
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'workshopid' => new external_value(PARAM_INT),
            'submissionid' => new external_value(PARAM_INT),
            'gradeover' => new external_value(PARAM_RAW, 'In points; empty to clear it'),
        ]);
    }

    public static function execute(int $workshopid, int $submissionid, string $gradeover): bool {
        global $DB;
        self::validate_parameters(self::execute_parameters(), compact('workshopid', 'submissionid', 'gradeover'));
        $workshop = \local_courselens\workshops::open($workshopid, 'local/courselens:correctgrade', true);
        if ($gradeover !== '' && !(is_numeric($gradeover) && $gradeover >= 0 && $gradeover <= $workshop->grade)) {
            throw new \invalid_parameter_exception('gradeover');
        }
        $work = $workshop->get_submission_by_id($submissionid);
        $item = \grade_item::fetch(['courseid' => $workshop->course->id, 'itemtype' => 'mod', 'itemmodule' => 'workshop',
            'iteminstance' => $workshopid, 'itemnumber' => 0]);
        $cell = $item->get_grade($work->authorid, false);
        if ($item->is_locked($work->authorid) || $cell->is_overridden()) {
            throw new \moodle_exception('teachersgrade', 'local_courselens');
        }
        $transaction = $DB->start_delegated_transaction();
        $feedback = ['text' => $work->feedbackauthor, 'format' => $work->feedbackauthorformat];
        $workshop->evaluate_submission($work, (object) ['gradeover' => $gradeover, 'feedbackauthor_editor' => $feedback], false, true);
        // If it was closed without re-calculating, clearing the override would leave 0.
        if ($work->grade === null) {
            $workshop->aggregate_submission_grades($work->authorid);
        }
        $work = $workshop->get_submission_by_id($submissionid);
        // Not workshop_update_grades(), which also sends the grade for assessing and renames both columns.
        $item->update_raw_grade($work->authorid, $workshop->grade * ($work->gradeover ?? $work->grade) / 100, 'mod/workshop');
        $transaction->allow_commit();
        return true;
    }

    public static function execute_returns(): external_value {
        return new external_value(PARAM_BOOL);
    }
}
