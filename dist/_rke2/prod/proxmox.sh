#!/usr/bin/env bash
# Makes the VMs of the RKE2 cluster prod. Copy this folder to each of its Proxmox hosts, and run this there
# as root. It is safe to run again, and destroys nothing. See --help.
# A row of "nodes" holds: name, role, VM id, host, address, cores, memory in MiB, disk in GiB.
# Written by cdk8s-gitops: do not edit.
# shellcheck disable=SC1003,SC2016 # Quoted text is meant literally.
set -euo pipefail
set +x # A trace would show secrets.

cluster='prod'
nodes=(
  'prod-1 server 1041 pve1 10.0.10.41 4 8192 40'
  'prod-2 server 1042 pve2 10.0.10.42 4 8192 40'
  'prod-3 server 1043 pve3 10.0.10.43 4 8192 40'
  'prod-agent-1 agent 1045 pve1 10.0.10.45 8 16384 100'
  'prod-agent-2 agent 1046 pve2 10.0.10.46 8 16384 100'
  'prod-agent-3 agent 1047 pve3 10.0.10.47 8 16384 100'
)
templates=(
  'pve1 9000'
  'pve2 9001'
  'pve3 9002'
)
image_url='https://cloud-images.ubuntu.com/releases/noble/release/ubuntu-24.04-server-cloudimg-amd64.img'
image_sha256=''
storage='local-lvm'
snippet_storage='local'
cpu_type='x86-64-v2-AES'
guest_agent='0'
bridge='vmbr0'
vlan=''
prefix_length='24'
gateway='10.0.10.1'
nameservers='10.0.10.1'
search_domain=''
git_transport=''

# Everything below is the same in every script of this kind.
root=${CDK8S_GITOPS_ROOT-} # Tests put a folder in place of /.

say() { printf '%s\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}

usage="usage: $0 [OPTION]...
  --dry-run                 check everything, and print the steps without taking them
  --token-file FILE         use this join token, such as a backup, instead of making one
  --new-cluster             found the cluster anew, although it was founded before
For a new hub, the credentials of the fleet's Git repository:
  --git-username NAME --git-password-file FILE
  --git-ssh-key-file FILE
  --no-git-credentials      the repository needs none"

here=$(dirname -- "${BASH_SOURCE[0]}")
dry_run=false new_cluster=false no_git_credentials=false
unset token git_password git_ssh_key # If the caller exported one of these names, children would inherit the secret.
token='' git_username='' git_password='' git_ssh_key=''

refuse() {
  say "error: $*"
  exit 2
}

# Prints a file without what an editor adds: a byte-order mark, carriage returns and final line breaks.
read_secret() {
  local text
  [[ -r $2 && ! -d $2 ]] || refuse "$1 does not name a file that can be read. Give a file, not the secret itself."
  text=$(tr '\0' '\1' <"$2" | tr -d '\r')
  [[ $text != *$'\1'* ]] || refuse "the file of $1 is not plain text. Save it as UTF-8."
  text=${text#$'\xef\xbb\xbf'}
  [[ $text ]] || refuse "the file of $1 is empty."
  printf %s "$text"
}

read_options() {
  while (($# > 0)); do
    case $1 in
      --dry-run) dry_run=true ;;
      --new-cluster) new_cluster=true ;;
      --no-git-credentials) no_git_credentials=true ;;
      --token-file=* | --git-username=* | --git-password-file=* | --git-ssh-key-file=*)
        set -- "${1%%=*}" "${1#*=}" "${@:2}"
        continue
        ;;
      --token-file | --git-username | --git-password-file | --git-ssh-key-file)
        [[ ${2-} && $2 != --* ]] || refuse "$1 needs a value."$'\n'"$usage"
        case $1 in
          --token-file) token=$(read_secret "$1" "$2") ;;
          --git-username) git_username=$2 ;;
          --git-password-file) git_password=$(read_secret "$1" "$2") ;;
          --git-ssh-key-file) git_ssh_key=$(read_secret "$1" "$2") ;;
        esac
        shift
        ;;
      -h | --help)
        echo "$usage"
        exit 0
        ;;
      -*) refuse "there is no option ${1%%=*}."$'\n'"$usage" ;;
      *) refuse "this script takes only options."$'\n'"$usage" ;;
    esac
    shift
  done

  local given=$git_username$git_password$git_ssh_key
  if [[ ! $given ]]; then
    return
  elif $no_git_credentials; then
    refuse "give either credentials or --no-git-credentials."
  elif [[ ! $git_transport ]]; then
    refuse "$cluster has no Secret for Git credentials. They go to the hub, if a Repository has the fleet's URL."
  elif [[ $git_transport == ssh && ($git_username$git_password || $git_ssh_key != *'PRIVATE KEY-----'*) ]]; then
    refuse "the fleet's repository uses SSH. Give its private key with --git-ssh-key-file, and nothing else."
  elif [[ $git_transport == https && ($git_ssh_key || ! $git_username || ! $git_password) ]]; then
    refuse "the fleet's repository uses HTTPS. Give both --git-username and --git-password-file, and no SSH key."
  elif [[ $git_password == *$'\n'* ]]; then
    refuse "the file of --git-password-file has several lines. Leave only the password or access token in it."
  fi
}

pve=$root/etc/pve
# Every host of a Proxmox cluster sees this folder, and only root can read it.
state=$pve/priv/cdk8s-gitops/$cluster
token_path=$state/token
faults=0

fault() {
  say "error: $*"
  faults=$((faults + 1))
}

# Sets the variables that describe one node. The mark, in a VM's notes, says that this script made it.
select_node() {
  read -r name role id host address cores memory disk <<<"$1"
  if [[ $host == '*' ]]; then host=$this_host; fi
  mark="cdk8s-gitops made VM $id as $role $name of cluster $cluster"
  is_first=false
  if [[ $1 == "${nodes[0]}" ]]; then is_first=true; fi
}

# look_up ID MARK sets found to absent, foreign, unfinished or finished, and found_on to the host that has the id.
# qm sees only this host's VMs, but ids are shared with containers and with the other hosts.
look_up() {
  local file current
  found=absent found_on=
  for file in "$pve"/nodes/*/{qemu-server,lxc}/"$1.conf"; do
    [[ -e $file ]] || continue
    found_on=${file#"$pve"/nodes/} found_on=${found_on%%/*}
    current=$'\n'$(sed '/^\[/,$d' "$file")$'\n' # Snapshots follow, with notes of their own.
    case $current in
      *$'\n'"#$2 (unfinished)"$'\n'*) found=unfinished ;;
      *$'\n'"#$2"$'\n'*) found=finished ;;
      *) found=foreign ;;
    esac
    if [[ $found != finished && $current == *$'\n'lock:* ]]; then
      fault "VM $1 is locked. Wait for its task to end. If a killed task left it behind, remove it with qm unlock and qm destroy."
    fi
  done
}

has_storage() { pvesm status --storage "$1" --content "$2" 2>/dev/null | grep -E '^[^ ]+ +[^ ]+ +active ' >/dev/null; }

check_host() {
  local tool row content
  [[ $(id -u) == 0 ]] || refuse "run this as root."
  for tool in qm pvesm curl; do
    command -v "$tool" >/dev/null || refuse "$tool is not on PATH. Run this on a Proxmox VE host."
  done
  this_host=$(uname -n) this_host=${this_host%%.*}
  [[ -d $pve/nodes/$this_host ]] || refuse "$pve/nodes/$this_host is missing. Is the service pve-cluster running?"

  template_id=
  for row in "${templates[@]}"; do
    if [[ ${row% *} == '*' || ${row% *} == "$this_host" ]]; then template_id=${row#* }; fi
  done
  [[ $template_id ]] || refuse "this is $this_host, but the declared hosts are: ${templates[*]% *}."

  has_storage "$storage" images ||
    fault "$this_host has no active storage $storage for VM disks. Set storage to one from: pvesm status --content images"
  if ! has_storage "$snippet_storage" snippets; then
    content=$(awk -v id="$snippet_storage" '/^[a-z]/ { on = $2 == id } on && $1 == "content" { print $2 }' \
      "$pve/storage.cfg" 2>/dev/null || true)
    fault "$this_host has no active storage $snippet_storage for snippets. Set snippetStorage to one that is," \
      "or allow them with: pvesm set $snippet_storage --content ${content:-ITS_PRESENT_TYPES},snippets"
  fi
  [[ -e $root/sys/class/net/$bridge ]] || fault "$this_host has no bridge $bridge. Make it, or set network.bridge."
}

check_cloud_config() {
  if [[ ! -r $1 ]]; then
    fault "$1 is missing. Copy the whole folder to the host."
  elif [[ $(head -n 1 "$1") != '#cloud-config'* || $(grep '^[^ #[:cntrl:]]' "$1" | tail -n 1) != write_files:* ]]; then
    fault "$1 must begin with #cloud-config and end with the list write_files. Synthesize it again."
  fi
}

# Decides which VMs this run makes or finishes.
survey() {
  local row
  to_make=() other_hosts='' first_is_made=false makes_first=false
  for row in "${nodes[@]}"; do
    select_node "$row"
    check_cloud_config "$here/$name.cloud-config"
    [[ -d $pve/nodes/$host ]] || fault "$name is declared on $host, which is not in this Proxmox cluster."
    look_up "$id" "$mark"
    host=${found_on:-$host}
    if [[ $found == foreign ]]; then
      fault "the id $id is in use on $host, and this script did not make it as $role $name. Give $name another vmId."
    elif [[ $found == finished ]]; then
      say "$name (VM $id on $host) exists, and is left as it is."
      if $is_first; then first_is_made=true; fi
    elif has_vm "VM [0-9]+ as [a-z]+ $name" "$id"; then
      fault "$name exists under another id than $id. Put its vmId back, or remove the old VM first."
    elif [[ $host == "$this_host" ]]; then
      to_make+=("$name")
      if $is_first; then makes_first=true; fi
    elif [[ "$other_hosts " != *" $host "* ]]; then
      other_hosts+=" $host"
    fi
  done
}

# has_vm PATTERN [BUT_ID] is true if any host has a finished VM of this cluster whose mark matches. Copies do not count.
has_vm() {
  local file vm
  while IFS= read -r file; do
    vm=${file##*/} vm=${vm%.conf}
    if [[ $vm != "${2-}" ]] && grep -q "^#cdk8s-gitops made VM $vm as " "$file"; then return; fi
  done < <(grep -lsE "^#cdk8s-gitops made $1 of cluster $cluster\$" "$pve"/nodes/*/qemu-server/*.conf || true)
  return 1
}

check_token() {
  if [[ $token ]]; then
    # RKE2 reads these two forms as other kinds of token.
    if [[ $token == K10* ]]; then
      fault "--token-file holds a full token. Give only its password, which follows the last colon."
    elif [[ ! $token =~ ^[[:graph:]]{16,}$ || $token =~ ^[a-z0-9]{6}\.[a-z0-9]{16}$ ]]; then
      fault "--token-file must hold one word of 16 or more characters, and not a kubeadm token. Try: openssl rand -hex 32"
    elif [[ -s $token_path && $token != "$(<"$token_path")" ]]; then
      fault "--token-file differs from $token_path, which the cluster uses. Leave the option out, or remove that file."
    fi
  elif [[ -s $token_path ]]; then
    token=$(<"$token_path")
  elif has_vm 'VM [0-9]+ as [a-z]+ [^ ]+'; then
    fault "$cluster has VMs, but $token_path is gone, and they would refuse a new token. Give the backup with --token-file."
  fi
}

# The first server may found the cluster only once. Made again, it has to join, even while no other server answers.
check_founding() {
  local has_server=false
  if has_vm 'VM [0-9]+ as server [^ ]+'; then has_server=true; fi
  founded=false
  if $first_is_made; then
    founded=true
  elif ! $new_cluster && { [[ -e $state/founded ]] || { $has_server && [[ ! -s $token_path ]]; }; }; then
    founded=true
    if ! $has_server; then
      fault "$cluster was founded before, and no server of it is left to join. To begin an empty cluster, add --new-cluster."
    fi
  fi

  local given=$git_password$git_ssh_key
  if $founded || ! $makes_first; then
    if [[ $given ]]; then say "The Git credentials are not used: only the run that founds the hub takes them."; fi
  elif [[ $git_transport && ! $given ]] && ! $no_git_credentials; then
    fault "a new hub needs the credentials of the fleet's repository, or --no-git-credentials. See --help."
  fi
}

check_template() {
  local image
  image=$(printf %s "${image_sha256:-$image_url}" | sha256sum)
  template_mark="cdk8s-gitops made VM $template_id as a template of image ${image:0:12}"
  look_up "$template_id" "$template_mark"
  template_found=$found
  if [[ $found == foreign || ${found_on:-$this_host} != "$this_host" ]]; then
    fault "the id $template_id is in use on $found_on, and is not this host's template of this image. Set another templateId."
  fi
}

run() {
  say "+ $(printf '%q ' "$@")"
  $dry_run || "$@"
}

# write FILE TEXT. Only the shell itself sees the text, so it is on no command line.
write() {
  say "+ write $1"
  if $dry_run; then return; fi
  mkdir -p "${1%/*}"
  (umask 077 && printf '%s\n' "$2" >"$1.new")
  mv -f "$1.new" "$1"
}

has_setting() { qm config "$1" | grep -E "$2" >/dev/null; }

# qm template and qm disk resize exit with 0 even if their task fails.
confirm() { $dry_run || has_setting "$1" "$2" || die "$3 Mend what qm reports above, and run this again."; }

keep_token() {
  if [[ ! $token ]]; then token=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n'); fi
  if [[ ! -s $token_path ]]; then write "$token_path" "$token"; fi
}

note_founding() {
  if $founded && [[ ! -e $state/founded ]]; then
    write "$state/founded" "While this file exists, no server of $cluster founds a cluster."
  elif ! $founded && [[ -e $state/founded ]]; then
    run rm "$state/founded"
  fi
}

import_image() {
  local image=$root/var/tmp/cdk8s-gitops.XXXXXX
  if ! $dry_run; then
    download=$(mktemp -d "$image") image=$download
    trap 'rm -rf "$download"' EXIT
  fi
  image+=/image.img
  run curl --fail --location --globoff --progress-bar --retry 3 --output "$image" "$image_url"
  if ! $dry_run && [[ $image_sha256 && $(sha256sum <"$image") != "$image_sha256 "* ]]; then
    die "$image_url does not have the declared sha256. Correct image.sha256 or image.url."
  fi
  if [[ $template_found == absent ]]; then
    run qm create "$template_id" --name cdk8s-gitops-template --description "$template_mark (unfinished)" \
      --ostype l26 --scsihw virtio-scsi-pci --serial0 socket --vga serial0
  fi
  run qm set "$template_id" --scsi0 "$storage:0,import-from=$image,discard=on"
}

template_has() { [[ $template_found != absent ]] && has_setting "$template_id" "$1"; }

make_template() {
  if [[ $template_found == finished ]]; then return; fi
  if ! template_has '^scsi0:'; then import_image; fi
  if ! template_has '^ide2:'; then run qm set "$template_id" --ide2 "$storage:cloudinit" --boot order=scsi0; fi
  if ! template_has '^template: 1'; then run qm template "$template_id"; fi
  confirm "$template_id" '^template: 1' "VM $template_id did not become a template."
  run qm set "$template_id" --description "$template_mark"
}

snippet() { echo "$snippet_storage:snippets/cdk8s-gitops-$id-$name.$1"; }
snippet_path() { pvesm path "$(snippet "$1")"; }

# One more item for write_files, the list that ends a cloud-config file.
file_item() {
  printf '  - { path: %s, permissions: "0600", encoding: b64, content: "%s" }\n' "$1" "$(printf %s "$2" | base64 -w0)"
}

# place_snippets founder|member
place_snippets() {
  local user meta user_path meta_path
  user=$(tr -d '\r' <"$here/$name.cloud-config")$'\n'$(
    file_item /var/lib/cdk8s-gitops/secrets/token "$token"
    if [[ $1 == member ]]; then
      file_item /var/lib/cdk8s-gitops/join-only true
    elif [[ $git_password ]]; then
      file_item /var/lib/cdk8s-gitops/secrets/git/username "$git_username"
      file_item /var/lib/cdk8s-gitops/secrets/git/password "$git_password"
    elif [[ $git_ssh_key ]]; then
      file_item /var/lib/cdk8s-gitops/secrets/git/sshPrivateKey "$git_ssh_key"$'\n'
    fi
  )
  # Proxmox's own instance id is a hash of the user-data, so any edit would run the first boot again.
  meta="instance-id: cdk8s-gitops-$id-$name"
  user_path=$(snippet_path user)
  meta_path=$(snippet_path meta)
  write "$meta_path" "$meta"
  write "$user_path" "$user"
}

make_vm() {
  local part=member nic=virtio
  if $is_first && ! $founded; then part=founder; fi
  look_up "$id" "$mark"
  if [[ $found == absent ]]; then
    run qm clone "$template_id" "$id" --name "$name" --description "$mark (unfinished)" --full 1 --storage "$storage"
  elif [[ $(qm config "$id") =~ net0:\ (virtio=[^,]+) ]]; then
    nic=${BASH_REMATCH[1]} # A guest that has booted knows its card by this MAC address.
  fi
  if [[ $found == absent || $(qm status "$id") == 'status: stopped' ]]; then
    place_snippets "$part"
    run qm set "$id" --cores "$cores" --memory "$memory" --cpu "$cpu_type" --agent "enabled=$guest_agent" --onboot 1 \
      --net0 "$nic,bridge=$bridge${vlan:+,tag=$vlan}" --ipconfig0 "ip=$address/$prefix_length,gw=$gateway" \
      --nameserver "$nameservers" ${search_domain:+--searchdomain "$search_domain"} \
      --cicustom "user=$(snippet user),meta=$(snippet meta)"
    run qm disk resize "$id" scsi0 "${disk}G"
    confirm "$id" "^scsi0:.*size=(${disk}G|$((disk / 1024))T)(,|\$)" "The disk of $name did not become $disk GiB."
    run qm start "$id"
  fi
  if [[ $part == founder ]]; then
    # The running VM has its own copy. From now on the snippet holds no Git credentials, and no right to found.
    place_snippets member
  fi
  run qm set "$id" --description "$mark"
  if $is_first; then
    founded=true
    note_founding
  fi
}

read_options "$@"
check_host
survey
check_token
check_founding
if ((${#to_make[@]} > 0)); then check_template; fi
if ((faults > 0)); then refuse "nothing was changed"; fi

trap 'say "error: stopped halfway. Mend the cause and run this again: it goes on from here."' ERR
set -E
keep_token
note_founding
if ((${#to_make[@]} > 0)); then make_template; fi
for row in "${nodes[@]}"; do
  select_node "$row"
  if [[ " ${to_make[*]} " == *" $name "* ]]; then
    make_vm
  elif [[ ! -e $(snippet_path user) ]]; then
    # A VM reads its snippets at every start, so it could not move to a host that lacks them.
    place_snippets member
  fi
done

if $dry_run; then say "This was a dry run: nothing was changed."; else say "The VMs of $cluster on $this_host are made."; fi
if [[ $other_hosts ]]; then say "Now run this on:$other_hosts"; fi
say "Back up the join token, $token_path: without it, no node can be added and no etcd snapshot restored."
