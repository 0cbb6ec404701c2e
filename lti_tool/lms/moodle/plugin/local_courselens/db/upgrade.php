<?php
/**
 * Moodle adds new functions to the service by itself. New capabilities are given to the role here.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

function xmldb_local_courselens_upgrade(int $oldversion): bool {
    // Moodle would define the plugin's new capabilities only after this step.
    update_capabilities('local_courselens');
    \local_courselens\connection::grant();
    return true;
}
