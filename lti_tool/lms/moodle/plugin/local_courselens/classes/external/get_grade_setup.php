<?php
/**
 * The gradebook's columns and totals, as “Gradebook setup” has them. It holds no student's grade.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

namespace local_courselens\external;

use core_external\{external_api, external_function_parameters, external_multiple_structure, external_single_structure, external_value};

class get_grade_setup extends external_api {
    /** @var array The fields of a grade item that are given. */
    private const FIELDS = ['id' => PARAM_INT, 'categoryid' => PARAM_INT, 'itemname' => PARAM_RAW, 'itemtype' => PARAM_RAW,
        'itemmodule' => PARAM_RAW, 'iteminstance' => PARAM_INT, 'itemnumber' => PARAM_INT, 'gradetype' => PARAM_INT,
        'grademax' => PARAM_FLOAT, 'aggregationcoef' => PARAM_FLOAT, 'aggregationcoef2' => PARAM_FLOAT,
        'weightoverride' => PARAM_INT, 'needsupdate' => PARAM_INT, 'calculation' => PARAM_RAW];

    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters(['courseid' => new external_value(PARAM_INT)]);
    }

    public static function execute(int $courseid): array {
        global $CFG;
        require_once($CFG->libdir . '/gradelib.php');
        self::validate_parameters(self::execute_parameters(), compact('courseid'));
        self::validate_context($context = \context_course::instance($courseid));
        require_capability('local/courselens:viewgradesetup', $context);
        $rows = fn($objects) => array_values(array_map('get_object_vars', $objects ?: []));
        return [
            'items' => $rows(\grade_item::fetch_all(['courseid' => $courseid])),
            'categories' => $rows(\grade_category::fetch_all(['courseid' => $courseid])),
        ];
    }

    public static function execute_returns(): external_single_structure {
        $list = fn($types) => new external_multiple_structure(new external_single_structure(
            array_map(fn($type) => new external_value($type), $types)));
        return new external_single_structure([
            'items' => $list(self::FIELDS),
            'categories' => $list(['id' => PARAM_INT, 'parent' => PARAM_INT, 'aggregation' => PARAM_INT]),
        ]);
    }
}
