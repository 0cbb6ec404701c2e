<?php
/**
 * Points the administrator to the next step.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

function xmldb_local_courselens_install(): void {
    \core\notification::info(get_string('installed', 'local_courselens', (new moodle_url('/local/courselens/connect.php'))->out()));
}
