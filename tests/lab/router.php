<?php
// Front controller for `php -S`. Logs each request to LAB_LOG, as a line of JSON.
$request = [$_SERVER['REQUEST_METHOD'], $_SERVER['REQUEST_URI'], microtime(true), (object) array_change_key_case(getallheaders())];
file_put_contents(getenv('LAB_LOG'), json_encode($request, JSON_INVALID_UTF8_SUBSTITUTE) . "\n", FILE_APPEND);

$home = parse_url(json_decode(file_get_contents(getenv('LAB_GUISE')))->home);
$asked = urldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
if (!str_starts_with("$asked/", $home['path'])) {
    http_response_code(404);
    exit('Not found.');
}
if ($home['scheme'] === 'https') $_SERVER['HTTPS'] = 'on';
if (is_file($_SERVER['DOCUMENT_ROOT'] . $asked)) return false;

$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = "{$home['path']}index.php";
$_SERVER['SCRIPT_FILENAME'] = $_SERVER['DOCUMENT_ROOT'] . $_SERVER['SCRIPT_NAME'];
unset($_SERVER['PATH_INFO']);
require $_SERVER['SCRIPT_FILENAME'];
