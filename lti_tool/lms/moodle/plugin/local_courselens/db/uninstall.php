<?php
/**
 * Moodle removes the service and its tokens by itself.
 *
 * @package local_courselens
 * @license https://opensource.org/license/mit MIT
 */

function xmldb_local_courselens_uninstall(): bool {
    \local_courselens\connection::remove();
    return true;
}
